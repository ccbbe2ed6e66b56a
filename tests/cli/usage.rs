//! What all commands have in common.

use crate::support::{Folder, Run, agon, assert_mentions, repository};

#[test]
fn a_misspelt_game_gets_a_suggestion() {
    assert_mentions(&agon(&["describe", "snaek"]).fails(), &["did you mean `snake`?"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let run = agon(&["describe", "snake", "--set", "width"]).exits(2);
    assert_mentions(&run.stderr, &["NAME=VALUE"]);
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

#[test]
fn bench_plays_uniformly_random_matches() {
    for (game, length) in [("tictactoe", 7.63), ("tictactoe_gdl", 7.63), ("connect4", 21.3)] {
        for batch in [&[][..], &["--batch"]] {
            let rates =
                agon(&[&["bench", game, "--seconds", "0.3", "--json"], batch].concat()).json();
            let [playouts, steps, mean] =
                ["playouts_per_second", "steps_per_second", "mean_length"]
                    .map(|name| rates[name].as_f64().unwrap());
            // However few playouts there were time for, their mean is near the true one.
            assert!((mean / length - 1.0).abs() < 0.2, "{game}: {rates}");
            assert!((steps / playouts / mean - 1.0).abs() < 1e-9, "{rates}");
        }
    }
}
