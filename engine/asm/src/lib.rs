//! Agon's Abstract State Machine language, compiled to WebAssembly.

use std::sync::Arc;

use agon_core::{Diagnostic, Diagnostics, Game, Source, SourceFile};

/// Compiles `source`. `find` supplies each module that is neither among its files nor standard.
pub fn compile(
    source: Source,
    _find: &mut dyn FnMut(&str) -> Option<SourceFile>,
) -> Result<Arc<dyn Game>, Diagnostics> {
    Err(Diagnostics { files: source.files, items: vec![Diagnostic::error("ASM is not built yet")] })
}
