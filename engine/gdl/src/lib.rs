//! Agon's engine for the Game Description Language.

use std::sync::Arc;

use agon_core::{Diagnostic, Diagnostics, Game, Source};

/// Compiles `source`.
pub fn compile(source: Source) -> Result<Arc<dyn Game>, Diagnostics> {
    Err(Diagnostics { files: source.files, items: vec![Diagnostic::error("GDL is not built yet")] })
}
