"""Every user's suggestions on Spark: blocks of users get the lists they need, and the kernel ranks each."""
