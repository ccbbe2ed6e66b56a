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

use agon_core::{
    Diagnostic, Diagnostics, Game, GameInfo, Position, ScenarioResult, Source, SourceFile,
};
use check::WantedScenarios;
pub use modules::Finder;
pub use questions::Question;
use run::AsmGame;
pub use run::{BotCode, BotFailure, BotHost, BotMachine, BotOutcome};
pub use run::{abort_if_out_of_memory, fit_address_space, wasmtime_config};
use syntax::ast::{DeclarationKind, ScenarioPart};
pub use types::is_small;

/// The most mistakes that one run reports.
const MAX_ERRORS: usize = 20;

/// Compiles `source`. `find` supplies each module that is neither among its files nor standard.
pub fn compile(source: Source, find: Finder<'_>) -> Result<Arc<dyn Game>, Diagnostics> {
    Ok(Arc::new(build(source, find, true, WantedScenarios::None)?))
}

/// Like [`compile`], but proves nothing and takes no short cut. The optimiser is tested against it.
pub fn compile_unoptimised(source: Source, find: Finder<'_>) -> Result<Arc<dyn Game>, Diagnostics> {
    Ok(Arc::new(build(source, find, false, WantedScenarios::None)?))
}

/// Runs the scenarios in `source` and the modules that it uses, each with its own parameters.
pub fn run_scenarios(
    mut source: Source,
    find: Finder<'_>,
) -> Result<Vec<ScenarioResult>, Diagnostics> {
    let modules = modules::load(&mut source.files, true, find, &mut Vec::new());
    let mut all_settings = Vec::new();
    for declaration in modules.list.iter().flat_map(|module| &module.syntax.declarations) {
        if let DeclarationKind::Scenario { settings, parts, .. } = &declaration.kind
            && !parts.iter().any(ScenarioPart::is_play)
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
        results.extend(build(all, find, true, WantedScenarios::With(&settings))?.run_scenarios());
    }
    Ok(results)
}

/// How many test positions `file` holds.
pub fn count_positions(file: &SourceFile) -> Result<usize, Diagnostics> {
    let mut errors = Vec::new();
    let count = syntax::parse(0, &file.text, &mut errors).positions().count();
    if errors.is_empty() { Ok(count) } else { Err(mistakes(vec![file.clone()], errors)) }
}

/// Where the last `end` of a module starts, if the module has only scenarios and what they use.
pub fn end_of_module(text: &str) -> Option<usize> {
    let mut errors = Vec::new();
    let module = syntax::parse(0, text, &mut errors);
    let has_agent =
        module.declarations.iter().any(|it| matches!(it.kind, DeclarationKind::Agent { .. }));
    (errors.is_empty() && !has_agent).then_some(module.end.start as usize)
}

/// Compiles the test position that `source` [starts from](Source::at_position).
pub fn compile_position(source: Source, find: Finder<'_>) -> Result<Position, Diagnostics> {
    let position = build(source, find, true, WantedScenarios::None)?.into_position();
    position.unwrap_or_else(|| Err(mistakes(Vec::new(), vec![Diagnostic::no_such_position()])))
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

/// Rules that start from a test position include that one in place of `scenarios`.
fn build(
    mut source: Source,
    find: Finder<'_>,
    optimise: bool,
    mut scenarios: WantedScenarios<'_>,
) -> Result<AsmGame, Diagnostics> {
    let mut errors = Vec::new();
    if source.files.is_empty() {
        return Err(mistakes(Vec::new(), vec![Diagnostic::error("there are no rules")]));
    }
    let position = source.position().map(|(file, index)| (file.name.clone(), index));
    let mut settings = source.without_position().settings;
    let tests = position.as_ref().map(|(name, _)| &name[..]);
    let modules = modules::load_with_tests(&mut source.files, tests, true, find, &mut errors);
    let files = source.files.clone();
    if let Some((name, index)) = &position {
        let mut all = modules.list.iter().zip(&files);
        let module = all.find(|(module, file)| module.tests && file.name == *name);
        match module.and_then(|(module, _)| module.syntax.positions().nth(*index)) {
            Some((own, span)) => {
                settings.extend_from_slice(own);
                scenarios = WantedScenarios::Position(span);
            }
            None => errors.push(Diagnostic::no_such_position()),
        }
    }
    match check::check_game(&modules, &settings, scenarios, &mut errors) {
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
