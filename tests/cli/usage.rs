//! What all commands have in common.

use agon_analysis::Size;

use crate::support::{Folder, Run, agon, assert_mentions, pages, repository};

#[test]
fn a_misspelt_game_gets_a_suggestion() {
    assert_mentions(&agon(&["describe", "snaek"]).fails(), &["did you mean `snake`?"]);
}

#[test]
fn a_bot_in_the_place_of_the_game_is_called_a_bot() {
    let folder = Folder::new();
    for args in [["check", "mine.lua"], ["play", "greedy"]] {
        let said = folder.write("mine.lua", "").agon(&args).fails();
        assert_mentions(&said, &["is a bot; name the game before it"]);
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let run = agon(&["describe", "snake", "--set", "width"]).exits(2);
    assert_mentions(&run.stderr, &["NAME=VALUE"]);
    for (line, cause) in [
        ("play snake --set widht=9", "did you mean `width`?"),
        ("describe snake --set width=2", "cannot be set to `2`"),
        ("test snake --set colour=red", "no parameter `colour`"),
        ("tournament snake random greedy --out o --set seats=99", "2 to 8"),
        ("perft river 1 --set width=9", "no parameters"),
    ] {
        assert_mentions(&agon(&crate::bots::words(line)).exits(2).stderr, &[cause]);
    }
}

/// The commands that `agon --help` lists.
fn commands() -> Vec<String> {
    let help = agon(&["--help"]).ok();
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names =
        names.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let names: Vec<String> = names.map(str::to_owned).collect();
    assert!(names.len() > 10, "{help}");
    names
}

#[test]
fn every_command_has_examples_and_is_in_the_manual() {
    let manual = std::fs::read_to_string(repository("docs/commands.md")).unwrap();
    for command in commands() {
        let call = format!("agon {command}");
        assert_mentions(&agon(&[&command, "--help"]).ok(), &["Examples:", &format!(" {command} ")]);
        assert!(manual.contains(&format!("`{call}")), "docs/commands.md lacks `{call}`");
    }
}

/// Asserts that `agon` takes the arguments of each line that calls it. Returns how many there are.
fn assert_calls_parse<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let calls = lines.filter_map(|line| line.trim_start_matches([' ', '$']).strip_prefix("agon "));
    let check = |call: &str| {
        // Two spaces begin an example's explanation.
        let words = shlex::split(call.split("  ").next().unwrap()).unwrap();
        let is_argument = |word: &&str| !["|", ">", "<", "&&", "&", "\\", "--"].contains(word);
        let mut args: Vec<_> = words.iter().map(String::as_str).take_while(is_argument).collect();
        // Arguments are read in order, so a wrong one is refused before this ends the command.
        args.push("--help");
        let run = agon(&args);
        assert_eq!(run.code, Some(0), "agon {call}\n{}", run.stderr);
    };
    calls.map(check).count()
}

#[test]
fn the_examples_in_the_help_and_the_manual_are_valid_calls() {
    assert!(assert_calls_parse(agon(&["--help"]).ok().lines()) > 0);
    for command in commands() {
        assert_calls_parse(agon(&[&command, "--help"]).ok().lines());
    }
    let mut calls = 0;
    for page in pages() {
        let text = std::fs::read_to_string(page).unwrap().replace("\\\n", "");
        let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
        calls += assert_calls_parse(blocks.flat_map(str::lines));
    }
    assert!(calls > 20, "{calls}");
}

#[test]
fn the_options_and_sizes_in_the_manual_are_those_of_the_help() {
    let manual = std::fs::read_to_string(repository("docs/commands.md")).unwrap();
    let (manual, _) = manual.split_once("`benches/run.py`").unwrap();
    let help: String = commands().iter().map(|command| agon(&[command, "--help"]).ok()).collect();
    let words = |text: &'_ str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '-').map(str::to_owned).collect()
    };
    let known = words(&help);
    for option in words(manual).iter().filter(|w| w.starts_with("--") && !w.starts_with("---")) {
        assert!(known.contains(option), "no command takes {option}");
    }
    let Size { states, steps, memory, .. } = Size::DEFAULT;
    for size in [states.into(), steps.into(), memory >> 20] {
        assert_mentions(&help, &[&format!("[default: {size}")]);
        assert_mentions(&manual.replace(',', ""), &[&format!("| {size} ")]);
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    folder.write("agon.bash", folder.agon(&["completions", "bash"]).ok());
    let complete = |words: &str| {
        let script = format!(
            "source agon.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _agon agon \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        Run::of(assert_cmd::Command::new("bash").current_dir(folder.path("")).args(["-c", &script]))
            .ok()
    };
    assert_eq!(complete("agon tourn"), "tournament\n");
    assert_eq!(complete("agon graph --max-s"), "--max-states\n");
}

#[test]
fn describe_gives_the_bot_api_with_the_rules_comments() {
    let text = agon(&["describe", "snake", "--set", "width=30"]).ok();
    assert_mentions(&text, &["width : 5..200 = 30", "game.direction = Direction", "game.legal("]);
    assert_mentions(&text, &["game.getHead(s : Seat)", "first cell", "\"north\", \"east\""]);
    assert!(!text.contains("outAfter"), "a private function is shown:\n{text}");
    let text = agon(&["describe", "river"]).ok();
    assert_mentions(&text, &["game.facts(\"at\")", "(at goat left)", "(carry goat)"]);
}
