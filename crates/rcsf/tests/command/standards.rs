//! The `standards` command.
