//! Says so when a bundled name is given beside a file of the user's that has that name too.

use std::path::Path;

use agon_runner::{bots, rules};
use agon_scripting::BotLanguage;
use clap::{ArgMatches, Command};

/// `greedy` never means `greedy.lua`, but whoever has that file may well think so.
pub fn note(command: &Command, matches: &ArgMatches) {
    if let Some((name, inner)) = matches.subcommand() {
        return command.find_subcommand(name).into_iter().for_each(|command| note(command, inner));
    }
    let values = |kinds: &[&str]| -> Vec<&str> {
        let takes = |arg: &&clap::Arg| {
            let names = arg.get_value_names().unwrap_or_default();
            names.iter().any(|name| kinds.contains(&name.as_str()))
        };
        let given = command.get_arguments().filter(takes);
        let given = given.filter_map(|arg| matches.get_raw(arg.get_id().as_str()));
        given.flatten().filter_map(|value| value.to_str()).collect()
    };
    let (games, bots) = (values(&["GAME"]), values(&["BOT", "SOURCE"]));
    let note_file = |name: &str, kind: &str, endings: &[&str]| {
        let is_unnamed = |file: &String| !bots.iter().any(|given| given.ends_with(file));
        let has_text = |file: &String| Path::new(file).metadata().is_ok_and(|it| it.len() > 0);
        let files = endings.iter().map(|ending| format!("{name}.{ending}"));
        if let Some(file) = files.filter(is_unnamed).find(has_text) {
            eprintln!("note: `{name}` is the bundled {kind}; for your file, write `{file}`");
        }
    };
    for game in games.iter().filter(|game| rules::is_bundled_name(game)) {
        note_file(game, "game", &rules::ENDINGS);
    }
    let game = games.first().and_then(|game| Path::new(game).file_stem()?.to_str());
    for bot in bots.iter().filter(|bot| bots::is_bundled_name(bot, game)) {
        note_file(bot, "bot", &BotLanguage::ENDINGS.map(|(ending, _)| ending));
    }
}
