"""Delimited text as people have it: what is read with no flags, and what is refused."""

import pytest

CHAIN = "ana>bo bo>cy"

SAME_CHAIN = [
    *(f"ana{mark}bo\nbo{mark}cy\n" for mark in (",", "\t", ";", "|", " ", "   ", " , ", " -> ", ": ", ":")),
    *(f"ana,bo{end}bo,cy" for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\n  \n", "\n,\n", '\n"",""\n')),
    "ana bo\nbo\tcy\n",
    "  ana   bo  \n  bo    cy\n",
    "\ufeffana,bo\n\ufeffbo,\xa0cy\u200b\n",
    '"ana", "bo"\n"bo" ,"cy"\n',
    "ana,bo,\nbo,cy,\n",
    ",ana,bo\n,bo,cy\n",
    "# who's \"who\nana bo\n% more\n// and more\nbo cy\n",
    "```csv\nsource,target\nana,bo\nbo,cy\n```\n",
    "| source | target |\n|---|---|\n| ana | bo |\n| bo | cy |\n",
    " follower | followee \n----------+---------\n ana | bo\n bo | cy\n(2 rows)\n",
    "+-----+-----+\n| src | dst |\n+-----+-----+\n| ana | bo |\n| bo | cy |\n+-----+-----+\n",
    "sep=;\nana;bo\nbo;cy\n",
    "source,target\nana,bo\nsource,target\nbo,cy\n",
    "source,target,\nana,bo,\nbo,cy,\n",
    'source,target,bio\nana,bo,"two\nlines, ""quoted"""\nbo,cy,5\'10"\n',
    'source\ttarget\tbio\nana\tbo\t"Hi" she said\nbo\tcy\t\n',
    "Our follows\nana,bo\nbo,cy\n",
    "Our follows, in May\nsource,target\nana,bo\nbo,cy\n",
    "Follows from Ana to Cy\n\nfrom\tto\nana\tbo\nbo\tcy\n",
    "Our follows in May\nsource target\nana bo\nbo cy\n",
    "Exported by,Dee\nRows,2\n\nsource,target\nana,bo\nbo,cy\n",
    "People,,Details\nsource,target,weight\nana,bo,1\nbo,cy,1\n",
    "# followee follower\nbo ana\ncy bo\n",
    "#followee,follower\nbo,ana\ncy,bo\n",
    "#,source,target\n1,ana,bo\n2,bo,cy\n",
    ",reader_id,author_id\n0,ana,bo\n1,bo,cy\n",
    "id,follower_id,followee_id,source\n1,ana,bo,web\n2,bo,cy,app\n",
    "id,user_id,friend_id,source\n1,ana,bo,web\n2,bo,cy,app\n",
    "ana bo 0.5\nbo cy 2\n",
    "ana bo 3\nbo cy 2\n",
    "ana bo {}\nbo cy {'weight': 2, 'seen': 1}\n",
    "ana bo 2024-05-01 10:00:00\nbo cy 2024-05-02 11:00:00\n",
    "2024-05-01,ana,bo\n2024-05-02,bo,cy\n",
    "ana follows bo\nbo follows cy\n",
    "ana;bo;0,5\nbo;cy;1,5\n",
]
FORWARD = [
    *("SOURCE,TARGET", "src,dst", "From User,To User", "followerId,followingId", "user_id,friend_id"),
    *(
        "who,whom",
        "Person A,Person B",
        "node1,node2",
        "user,follows",
        "fromnodeid,tonodeid",
        "reader_id,author_id",
    ),
    *(
        ":START_ID(User),:END_ID(User)",
        "Person.id,Person.id",
        "account_id,target_account_id",
        "actor_did,subject_did",
    ),
]
BACKWARD = [
    "target,source",
    "followed,follower",
    "user_id,follower_id",
    "user,followed_by",
    "id_2,id_1",
    "to,from",
]


@pytest.mark.parametrize("text", SAME_CHAIN)
def test_ways_to_write_one_edge_list(save, follows, text):
    assert follows(save(text)) == CHAIN


@pytest.mark.parametrize("header", FORWARD + BACKWARD)
def test_a_header_says_who_follows_whom(save, follows, header):
    rows = "ana,bo\nbo,cy\n" if header in FORWARD else "bo,ana\ncy,bo\n"
    assert follows(save(f"{header}\n{rows}")) == CHAIN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007,7\n7,NA\nnull,+7\n", "7>NA 007>7 null>+7"),
        ("1,2\n01,2\n", "1>2 01>2"),
        ("4000000000,9\n9,10\n", "9>10 4000000000>9"),
        ("1,4294967296\n1,4000000000\n", "1>4000000000 1>4294967296"),
        ("x^,y\n", "x^>y"),
        ("Jose\u0301,bo\nbo,José\n", "José>bo bo>José"),
        ('"a,b","c""d"\n"e\\",f\n', 'a,b>c"d e\\>f'),
        ("Ana Paz,Bo Li\nBo Li,Cy Ng\n", "Ana Paz>Bo Li Bo Li>Cy Ng"),
        ("Paz, Ana\tLi, Bo\nLi, Bo\tNg, Cy\n", "Li, Bo>Ng, Cy Paz, Ana>Li, Bo"),
        ("me\tLi, Bo\nyou\tNg, Cy\n", "me>Li, Bo you>Ng, Cy"),
        ("me\tBo Li\nyou\tCy Ng\n", "me>Bo Li you>Cy Ng"),
        ("auth|1,auth|2\nauth|2,auth|3\n", "auth|1>auth|2 auth|2>auth|3"),
        ("did:plc:a did:plc:b\n", "did:plc:a>did:plc:b"),
        ("u:1,x\nu:2,y\n", "u:1>x u:2>y"),
        ("ana,#go\n#go,bo\n# a note\n", "#go>bo ana>#go"),
        ("#go,bo\nana,#go\n", "#go>bo ana>#go"),
        ('"#go",bo\n', "#go>bo"),
        ("1 2\n#2 3\n%3 4\n", "1>2"),
        # First rows that are data, however they look
        ("user1,user2\nuser3,user4\n", "user1>user2 user3>user4"),
        ("Person A,Person B\nPerson B,Person C\n", "Person A>Person B Person B>Person C"),
        ("source,ana\nana,target\n", "ana>target source>ana"),
        ("ana,source\nsource,target\n", "ana>source source>target"),
        ("a,b\nc,d\n", "a>b c>d"),
        ("ana,1\n1,2\n", "1>2 ana>1"),
        # Unknown words over numbers
        ("quien,a_quien\n1,2\n", "1>2"),
        ("celebrity,follower\n2,1\n", "1>2"),
        ("Votes cast in May\n1 2\n2 3\n", "1>2 2>3"),
        # Extra columns of numbers
        ("1 2 5\n1 3 4\n", "1>2 1>3"),
        ("1 2 0.5\n2 3 1\n", "1>2 2>3"),
        ("1 2 1\n2 3 1\n", "1>2 2>3"),
        ("1,2,4,1600000000\n2,3,1,1600000009\n", "1>2 2>3"),
        ("1 2 1600000000123\n2 3 1600000009123\n", "1>2 2>3"),
    ],
)
def test_ids_are_text_and_rows_are_not_mistaken(save, follows, text, expected):
    assert follows(save(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a b c\nb d\ne\n",
        "a,b,c\nb,d,\ne,,\n",
        "a\tb\tc\nb\td\ne\t\n",
        "a\tb,c\r\nb\td\r\ne\t\r\n",
        "a\tb, c\nb\td\ne\n",
        "a\tb c\nb\td\ne\t\n",
        "a b,c\nb d\ne\n",
        "a b, c\nb\xa0d\ne\n",
        "a;b,c\nb;d\ne;\n",
        "a: b c\nb: d\ne:\n",
        "a:b,c\nb:d\ne:\n",
        "a : b, c\nb : d\ne :\n",
        "a -follows-> [b c]\nb -follows-> [d]\ne -follows-> []\n",
        "a -> b, c\nb -> d\ne ->\n",
        "a: {'b', 'c'}\nb: {'d'}\ne: {}\n",
        "a: ['b', 'c']\nb: ['d']\ne: []\n",
        'a\t["b","c"]\nb\t["d"]\ne\t[]\n',
        'a,"b,c"\nb,d\ne,\n',
        "user\tfriends\na\tb,c\nb\td\ne\t\n",
        "user,friends\na,b,c\nb,d\ne\n",
        "user: friends\na: b c\nb: d\ne:\n",
        "user,friend1,friend2\na,b,c\nb,d,\ne,,\n",
        "user\tfollowers\nb\ta\nc\ta\nd\tb,d\ne\t\n",
        'user_id,stars,friends\na,4,"b, c"\nb,5,d\ne,1,\n',
        "#tool.py --write\n# GMT today\n# \na b c\nb d\ne\n",
    ],
)
def test_ways_to_write_lists(save, follows, text):
    assert follows(save(text)) == "a>b a>c b>d e"


def test_lists_of_equal_length_are_known_by_their_people(save, follows):
    assert follows(save("a b c\nb c d\n")) == "a>b a>c b>c b>d"


@pytest.mark.parametrize(
    ("text", "flag", "options", "expected"),
    [
        ("1 2 3\n2 4 7\n", "--input-format", {"input_format": "edges"}, "1>2 2>4"),
        ("1 2 3\n2 4 7\n", "--input-format", {"input_format": "adjacency"}, "1>2 1>3 2>4 2>7"),
        ("a b c\na d b\n", "--input-format", {"input_format": "adjacency"}, "a>b a>c a>d"),
        ("a b\nb c\nc\n", "--input-format", {"input_format": "adjacency"}, "a>b b>c"),
        ("1,a,b\n2,b,c\n", "--source-column", {"source_column": "2", "target_column": "3"}, "a>b b>c"),
        (
            "1600000000 1 2\n1600000009 2 3\n",
            "--source-column",
            {"source_column": "2", "target_column": "3"},
            "1>2 2>3",
        ),
        ("p,q,r\n1,2,3\n", "--source-column", {"source_column": "R", "target_column": "p"}, "3>1"),
        ("id,name\n1,ana\n", "--source-column", {"source_column": "id"}, "1>ana"),
        (
            "user,followers,following\na,1,2\n",
            "--source-column",
            {"source_column": "user", "target_column": "3"},
            "a>2",
        ),
        ("blocker,blocked\na,b\n", "add KIND", {"source_column": "blocker"}, "a>b"),
        ("from,to,type\na,b,follow\na,c,block\n", "--keep type=follow", {"keep": "all"}, "a>b a>c"),
        (
            "Source,Target,Type\na,b,Directed\nb,c,Undirected\n",
            "--undirected",
            {"undirected": True},
            "a>b b>a b>c c>b",
        ),
        ("from,to,status\na,b,pending\n", "pending", {"keep": "all"}, "a>b"),
        ("from,to,deleted_at\na,b,2020-01-01\n", "deleted_at", {"keep": "all"}, "a>b"),
        ("0 1 1\n1 0 0\n1 0 0\n", "matrix", {"input_format": "edges", "keep": "all"}, "0>1 1>0"),
        ("a <-> b\nc <-> d\n", "--source-column", {"source_column": "1", "target_column": "3"}, "a>b c>d"),
        ("a b # c\nb c\n", "--no-comments", {"comments": False}, "a># a>b a>c b>c"),
        ("(1, 2)\n", "--input-format", {"input_format": "edges"}, "(1>2)"),
        ("a,b\n#go,c\n", "--no-comments", {"comments": False}, "#go>c a>b"),
        ("#go c\na b\n", "--comments", {"comments": True}, "a>b"),
        ("vip,follower\nb,a\n", "--header", {"header": True}, "a>b"),
        ("student,course\nb,a\n", "--header", {"header": True, "keep": "all"}, "b>a"),
        ("seguido,seguidor\nb,a\n", "--header", {"header": True}, "b>a"),
        ("Wer,Wen\n" + "a,b\n" * 5, "--header", {"header": True}, "a>b"),
        ("kto,kogo\n" + "u1,a@b.c\n" * 5, "--header", {"header": True}, "u1>a@b.c"),
        ("vip,follower\nb,a\n", "--no-header", {"header": False}, "b>a vip>follower"),
        ("By,Dee\nfrom,to\na,b\n", "--skip-lines 1", {"skip_lines": 1}, "a>b"),
        ("Club follows, May\n\na b\nb c\n", "--skip-lines 1", {"skip_lines": 1}, "a>b b>c"),
        ("a Bo\nbo c\n", "--case", {"case": "fold"}, "a>bo bo>c"),
        ("a Éa\néa c\n", "--case", {"case": "keep"}, "a>Éa éa>c"),
        ('"1,200",3\n', "--case keep", {"case": "keep"}, "1,200>3"),
        ("1,2\n#N/A,2\n", "ruined", {"comments": True}, "1>2"),
        ("1,2\n#go,2\n", "--no-comments", {"comments": False}, "1>2 #go>2"),
        ("1,2.0\n2,3.0\n", "--case keep", {"case": "keep"}, "1>2.0 2>3.0"),
    ],
)
def test_what_can_be_read_two_ways_names_the_flag(save, follows, refusal, text, flag, options, expected):
    assert flag in refusal(save(text))
    assert follows(save(text), **options) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cy,", "missing"),
        (",cy", "missing"),
        ("cy", "1 cell"),
        ("cy,\\N", "missing"),
        ("cy,dee,eve", "3 cells"),
        ('cy,"dee', "quote"),
        ("cy,1.23457E+17", "1.23457E+17"),
        ('cy,"1,23E+17"', "ruined"),
        ("cy,#NAME?", "ruined"),
        ("cy,d\0", "NUL"),
        ("cy," + "d" * 4097, "4,096"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_or_skipped(save, follows, refusal, row, cause):
    path = save(f"# note\nsource,target\n\nana,bo\n{row}\nbo,cy\n")
    message = refusal(path)
    assert message.startswith("f.txt, line 5: ")
    assert cause in message
    assert "--skip-bad-rows" in message
    assert follows(path, skip_bad_rows=True) == CHAIN


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('source,target,bio\na,b,"x\ny\nz"\nb,,\n', 5),
        ('source,target\na,"b\nb,c\nc,d"\n', 2),
        ("source,target,time\na,b,1\nb,2\n", 3),
        ("1 2\n2 3\nnot a row at all\n", 3),
        ("1 2\n1 3\n2 3 4\n", 3),
        ("1 2 1600000000\n2 3\n3 4 1600000001\n", 2),
        ("a\tb\n" * 1500 + "b\tc,d\n", 1501),
    ],
    ids=range(7),
)
def test_a_broken_edge_list_is_not_taken_for_something_else(save, refusal, text, line):
    assert f"line {line}" in refusal(save(text))


@pytest.mark.parametrize("text", ["", "\n\n", "# only a note\n", "source,target\n", ",\n"])
def test_a_file_without_rows_is_refused(save, refusal, text):
    assert "f.txt is empty" in refusal(save(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_has_to_be_named(save, follows, refusal, encoding):
    path = save("from,to\nRené,bo\n".encode(encoding))
    assert "--encoding" in refusal(path)
    assert follows(path, encoding=encoding) == "René>bo"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Undirected graph: g.txt\n1\t2\n", "1>2 2>1"),
        ("# Directed graph (each unordered pair of nodes is saved once)\n1\t2\n", "1>2"),
        ("% sym posweighted\n% 1 2 2\n1 2 3\n", "1>2 2>1"),
        ("% asym posweighted\n1 2 3\n2 3 1\n", "1>2 2>3"),
        ("Source,Target,Type\n1,2,Undirected\n", "1>2 2>1"),
    ],
)
def test_a_file_may_say_that_it_holds_friendships(save, follows, text, expected):
    assert follows(save(text)) == expected


def test_a_first_row_in_capitals_is_data_if_its_users_turn_up_again(save, follows):
    assert follows(save("Ana,Bo\n" + "bo,cy\n" * 5), case="fold") == CHAIN
