//! Agon's bot sandboxes over one bot API.
