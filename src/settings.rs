//! Puts a settings file's options in front of those on the command line.

use std::ffi::OsString;
use std::path::Path;

use agon_core::closest;
use agon_runner::bots::{self, AmbiguousName, BUNDLED_PREFIX};
use agon_runner::rules;
use agon_tournament::settings::SettingsFile;
use anyhow::{Context, anyhow, bail};
use clap::{Arg, Command};

/// Parses the subcommand's arguments again, with the options in the file at `path` as defaults.
/// `typed` positional arguments were given already. The file's paths are relative to the file.
pub fn apply<A: clap::Args>(path: &Path, typed: usize) -> anyhow::Result<A> {
    apply_as(path, typed, Some)
}

/// What an argument is called in a settings file.
pub fn key_of(arg: &Arg) -> String {
    arg.get_long().unwrap_or(arg.get_id().as_str()).to_owned()
}

/// Like [`apply`], for another command's file. `meaning` gives our name for each key that we take.
pub fn apply_as<A: clap::Args>(
    path: &Path,
    typed: usize,
    meaning: impl Fn(String) -> Option<String>,
) -> anyhow::Result<A> {
    let command =
        A::augment_args(Command::new("agon")).no_binary_name(true).args_override_self(true);
    let keys: Vec<String> = command.get_arguments().map(key_of).collect();
    let mut options = Vec::new();
    let mut positionals = vec![Vec::new(); command.get_positionals().count()];
    let settings = SettingsFile::read(path)?.options;
    let game = settings.iter().find(|(key, _)| key == "game" && typed == 0);
    let game = game
        .and_then(|(_, values)| Some(Path::new(values.first()?).file_stem()?.to_str()?.to_owned()));
    for (key, values) in settings {
        let Some(key) = meaning(key) else { continue };
        let Some(arg) = command.get_arguments().find(|arg| key_of(arg) == key && key != "settings")
        else {
            let hint = match closest(&key, keys.iter().map(String::as_str)) {
                Some(meant) if meant != key => format!("did you mean `{meant}`?"),
                _ => "the keys are `game`, `sources` and the options in --help".to_owned(),
            };
            bail!("{}: there is no setting called `{key}`; {hint}", path.display());
        };
        let values = values.iter().map(|value| beside(path, arg, value, game.as_deref()));
        let values: Vec<OsString> =
            values.collect::<Result<_, _>>().with_context(|| path.display().to_string())?;
        match command.get_positionals().position(|other| other == arg) {
            Some(position) => positionals[position] = values,
            None if values.is_empty() => options.push(format!("--{key}").into()),
            None => options.extend(values.iter().map(|value| {
                OsString::from_iter([format!("--{key}=").as_ref(), value.as_os_str()])
            })),
        }
    }
    let missing = positionals.into_iter().skip(typed).take_while(|values| !values.is_empty());
    // An option whose value may be left out must not take the next part's first word for it.
    options.push(OsString::from_iter(["--settings=".as_ref(), path.as_os_str()]));
    let mut line: Vec<OsString> = std::env::args_os().skip(2).collect();
    if !line.contains(&"--".into()) {
        line.push("--".into());
    }
    let arguments = options.into_iter().chain(line).chain(missing.flatten());
    // The command line alone has passed, so whatever is wrong now is in the file.
    let parsed = command.try_get_matches_from(arguments).and_then(|all| A::from_arg_matches(&all));
    parsed.map_err(|error| {
        let message = error.to_string();
        let message = message.split("\n\n").next().unwrap_or_default();
        anyhow!("{}: {}", path.display(), message.trim_start_matches("error: "))
    })
}

/// `value`, taken as a path beside the settings file if `arg` takes a path. What it means never
/// depends on the folder in which the command is run.
fn beside(
    file: &Path,
    arg: &Arg,
    value: &str,
    game: Option<&str>,
) -> Result<OsString, AmbiguousName> {
    let folder = file.with_file_name("");
    let (path, bundled) = (folder.join(value), || format!("{BUNDLED_PREFIX}{value}").into());
    match arg.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
        Some("GAME") if rules::is_bundled_name(value) => {
            rules::check_no_folder(value, &folder).map(|()| bundled())
        }
        Some("SOURCE" | "BOT") if bots::is_bundled_name(value, game) => {
            bots::check_no_folder(value, &folder).map(|()| bundled())
        }
        Some("GAME" | "SOURCE" | "BOT") if path.exists() || Path::new(value).exists() => {
            Ok(path.into())
        }
        Some("DIR" | "FILE") => Ok(path.into()),
        _ => Ok(value.into()),
    }
}
