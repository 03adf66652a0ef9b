"""Forum questions: ranking similar ones, searching an archive, and routing by topic."""
