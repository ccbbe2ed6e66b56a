//! Finds a game's scenarios and runs them.

use std::path::Path;

use agon_core::{Language, ScenarioResult};

use crate::rules::{self, RulesError};

/// The rule file that a file of scenarios lies beside. Any other name is that of the game itself.
fn tested_by(name: &str) -> String {
    let rules = name.rsplit_once('.').and_then(|(stem, ending)| {
        let (stem, mark) = stem.rsplit_once('.')?;
        mark.eq_ignore_ascii_case("test").then(|| format!("{stem}.{ending}"))
    });
    rules.filter(|rules| Path::new(rules).is_file()).unwrap_or_else(|| name.to_owned())
}

/// Runs the scenarios in `game` and in the `.test` file beside it. It is an error if there are
/// none, since a test run that tests nothing must not pass.
pub fn run(game: &str, settings: &[(String, String)]) -> Result<Vec<ScenarioResult>, RulesError> {
    let (mut source, folder) = rules::locate(&tested_by(game), settings)?;
    let file = agon_games::scenario_file(&source.files[0].name);
    let tests = match &folder {
        Some(folder) => rules::beside(&file, folder),
        None => agon_games::scenarios(&file).map(rules::source_file),
    };
    let results = match (source.language, tests) {
        (Language::Asm, tests) => {
            source.files.extend(tests);
            let find = &mut |name: &str| rules::find_module(name, folder.as_deref());
            agon_asm::run_scenarios(source, find).map_err(|mut mistakes| {
                // A scenario's own settings are part of the rules.
                for mistake in &mut mistakes.items {
                    mistake.setting.take_if(|name| settings.iter().all(|(set, _)| set != name));
                }
                mistakes
            })?
        }
        (Language::Gdl, Some(tests)) => agon_gdl::run_scenarios(source, &tests)?,
        (Language::Gdl, None) => Vec::new(),
    };
    if results.is_empty() {
        return Err(RulesError::NoScenarios(file));
    }
    Ok(results)
}
