//! The `validate` command.
