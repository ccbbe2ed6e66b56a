//! Finds a game's scenarios and runs them.

pub use agon_asm::ScenarioResult;
use agon_core::Language;

use crate::rules::{self, RulesError};

/// Runs the scenarios in `game` and in the `.test.asm` file beside it. It is an error if there are
/// none, since a test run that tests nothing must not pass.
pub fn run(game: &str, settings: &[(String, String)]) -> Result<Vec<ScenarioResult>, RulesError> {
    let (mut source, folder) = rules::locate(game, settings)?;
    if source.language != Language::Asm {
        return Err(RulesError::ScenariosInGdl);
    }
    let name = format!("{}.test", source.name());
    let tests = match &folder {
        Some(folder) => rules::beside(&name, folder),
        None => agon_games::scenarios(source.name()).map(rules::source_file),
    };
    source.files.extend(tests);
    let results =
        agon_asm::run_scenarios(source, &mut |name| rules::find_module(name, folder.as_deref()))?;
    if results.is_empty() {
        return Err(RulesError::NoScenarios(name));
    }
    Ok(results)
}
