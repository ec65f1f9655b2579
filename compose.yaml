# Neo4j in Docker, in place of fofgraph's own server. See docs/own-server.md.
services:
  neo4j:
    image: neo4j:2026.08.1-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters, without a slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_db_query_default__language: CYPHER_25
      # Otherwise Browser asks other hosts for scripts and fonts, even with telemetry off.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none';
        connect-src 'self' ws://localhost:7687 http://localhost:7687 ws://127.0.0.1:7687 http://127.0.0.1:7687
    volumes:
      - data:/data

volumes:
  data:
