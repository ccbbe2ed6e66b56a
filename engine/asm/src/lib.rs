//! Agon's Abstract State Machine language, compiled to WebAssembly.
//!
//! The compiler is a row of passes: `syntax` parses, `modules` gathers the files, `check` gives the
//! `hir`, `lower` gives the `ir`, `emit` gives WebAssembly, and `run` runs that on wasmtime.

mod check;
mod emit;
mod hir;
mod ir;
mod layout;
mod lower;
mod modules;
mod questions;
mod run;
mod syntax;
mod types;
mod weight;

use std::sync::Arc;

use agon_core::{Diagnostic, Diagnostics, Game, GameInfo, ScenarioResult, Source, SourceFile};
pub use modules::Finder;
pub use questions::Question;
use run::AsmGame;
pub use run::{BotCode, BotFailure, BotHost, BotMachine, BotOutcome};
pub use run::{abort_if_out_of_memory, fit_address_space, wasmtime_config};
use syntax::ast::DeclarationKind;
pub use types::is_small;

/// The most mistakes that one run reports.
const MAX_ERRORS: usize = 20;

/// Compiles `source`. `find` supplies each module that is neither among its files nor standard.
pub fn compile(source: Source, find: Finder<'_>) -> Result<Arc<dyn Game>, Diagnostics> {
    Ok(Arc::new(build(source, find, true, None)?))
}

/// Like [`compile`], but proves nothing and takes no short cut. The optimiser is tested against it.
pub fn compile_unoptimised(source: Source, find: Finder<'_>) -> Result<Arc<dyn Game>, Diagnostics> {
    Ok(Arc::new(build(source, find, false, None)?))
}

/// Runs the scenarios in `source` and the modules that it uses, each with its own parameters.
pub fn run_scenarios(
    mut source: Source,
    find: Finder<'_>,
) -> Result<Vec<ScenarioResult>, Diagnostics> {
    let modules = modules::load(&mut source.files, true, find, &mut Vec::new());
    let mut all_settings = Vec::new();
    for declaration in modules.list.iter().flat_map(|module| &module.syntax.declarations) {
        if let DeclarationKind::Scenario { settings, .. } = &declaration.kind
            && !all_settings.contains(settings)
        {
            all_settings.push(settings.clone());
        }
    }
    if all_settings.is_empty() {
        all_settings.push(Vec::new());
    }
    let mut results = Vec::new();
    for settings in all_settings {
        let all = Source { settings: [&source.settings[..], &settings].concat(), ..source.clone() };
        results.extend(build(all, find, true, Some(&settings))?.run_scenarios());
    }
    Ok(results)
}

/// Compiles the bot in `file` for `game`.
pub fn compile_bot(
    file: SourceFile,
    game: &GameInfo,
    find: Finder<'_>,
) -> Result<BotCode, Diagnostics> {
    let (mut files, mut errors) = (vec![file], Vec::new());
    let modules = modules::load(&mut files, false, find, &mut errors);
    match check::check_bot(&modules, game, &mut errors) {
        Some(program) => {
            BotCode::new(program, files.clone()).map_err(|error| mistakes(files, vec![*error]))
        }
        None => Err(mistakes(files, errors)),
    }
}

/// With `scenarios`, the game includes the scenarios that have just those settings.
fn build(
    mut source: Source,
    find: Finder<'_>,
    optimise: bool,
    scenarios: Option<&[(String, String)]>,
) -> Result<AsmGame, Diagnostics> {
    let mut errors = Vec::new();
    if source.files.is_empty() {
        return Err(mistakes(Vec::new(), vec![Diagnostic::error("there are no rules")]));
    }
    let modules = modules::load(&mut source.files, true, find, &mut errors);
    let files = source.files.clone();
    match check::check_game(&modules, &source.settings, scenarios, &mut errors) {
        Some(program) => {
            AsmGame::new(source, program, optimise).map_err(|error| mistakes(files, vec![*error]))
        }
        None => Err(mistakes(files, errors)),
    }
}

/// The first few of `items`, in the order of the text.
fn mistakes(files: Vec<SourceFile>, mut items: Vec<Diagnostic>) -> Diagnostics {
    items.sort_by_key(|item| item.labels.first().map(|(span, _)| *span));
    items.truncate(MAX_ERRORS);
    Diagnostics { files, items }
}

/// Runs one level of a recursion over users' text, growing the stack if it is nearly full.
fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, run)
}
