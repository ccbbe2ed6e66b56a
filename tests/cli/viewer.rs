//! `watch`, `rerun`, `resume` and `human`. The page itself is tested in a browser, from `web`.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, Run, assert_mentions};

const CLUMSY: &str = "local turns = 0
function decide(game)
  turns = turns + 1
  print('roll ' .. math.random(1000000))
  if turns == 3 then return game.vitaminPos.x.y end
end";

/// A folder with `a.replay` in it, and that match's result.
fn played(args: &[&str]) -> (Folder, Value) {
    let folder = Folder::new();
    folder.write("clumsy.lua", CLUMSY);
    let play = [&["play"], args, &["--seed", "1", "--json", "--replay", "a.replay"]].concat();
    let result = folder.agon(&play).json();
    (folder, result)
}

/// The moves of a replay, in order.
fn moves(folder: &Folder, replay: &str) -> Vec<String> {
    let states = folder.agon(&["replay", replay, "--json"]).json_lines();
    let moves = states.iter().flat_map(|state| state["moves"].as_array().into_iter().flatten());
    moves.filter_map(|mv| Some(mv.as_str()?.to_owned())).collect()
}

/// A folder with `a.replay` of a game that does nothing but draw `shapes`.
fn still(shapes: &str) -> Folder {
    let rules = format!(
        "module Still use Draw seats red, blue
           dynamic done : Bool = false
           controlled go : Seat -> Bool
           agent for each Seat done := true end
           observer {shapes} end
           terminal = done
           score(s) = 0
         end"
    );
    let folder = Folder::new();
    folder.write("still.asm", rules);
    folder.agon(&["play", "still.asm", "random", "random", "--replay", "a.replay"]).ok();
    folder
}

/// The SVG of `shapes`, and the warnings about it.
fn drawn(shapes: &str) -> (String, String) {
    let folder = still(shapes);
    let run = folder.agon(&["watch", "a.replay", "--svg", "a.svg", "--html", "a.html"]).exits(0);
    (folder.read("a.svg"), run.stderr)
}

#[test]
fn a_page_of_a_thousand_snake_steps_is_under_300_kb() {
    let (folder, result) =
        played(&["snake", "greedy", "greedy", "greedy", "--set=target=60", "--set=rounds=340"]);
    assert!(result["steps"].as_u64().unwrap() >= 1000);
    folder.agon(&["watch", "a.replay", "--html", "site/a.html"]).ok();
    let bytes = folder.read("site/a.html").len();
    assert!(bytes < 300_000, "{bytes}");
}

#[test]
fn a_bad_replay_gets_a_message_that_says_what_is_wrong() {
    let (folder, _) = played(&["tictactoe", "random", "random"]);
    let good = std::fs::read(folder.path("a.replay")).unwrap();
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    let cases = [
        (good[..good.len() - 9].to_vec(), "truncated"),
        (with(40, !good[40]), "edited"),
        (with(4, 99), "newer Agon"),
        (b"<html>".to_vec(), "not an Agon replay"),
    ];
    for (bytes, message) in cases {
        let run = folder.write("b.replay", bytes).agon(&["watch", "b.replay", "--html", "b.html"]);
        assert_mentions(&run.fails(), &["b.replay", message]);
        assert!(!folder.path("b.html").exists());
    }
}

#[test]
fn watch_refuses_what_is_not_there_and_never_overwrites_a_replay() {
    let (folder, _) = played(&["tictactoe", "random", "random"]);
    let watch = |args: &[&str]| folder.agon(&[&["watch", "a.replay"], args].concat());
    assert_mentions(&watch(&["--terminal", "--step", "10"]).exits(2).stderr, &["no step 10"]);
    assert_mentions(&watch(&["--terminal", "--seat", "z"]).exits(2).stderr, &["seats are x, o"]);
    assert_mentions(&watch(&["--html", "a.replay"]).fails(), &["would be lost"]);
    folder.agon(&["replay", "a.replay"]).ok();
}

#[test]
fn shapes_land_where_the_rules_put_them() {
    let (svg, warnings) = drawn(
        r##"drawBoard((40, 20), corner: (0, 0), unit: 10),
           drawDisc({(10, 5), (30, 5)}, "#0f0", size: 50),
           forall x in 1..3 do drawPath((10 * x, 20), "white", id: 1) end,
           drawText((0, 0), ("<b>", 3, red)),
           drawCaption("This caption is too long to fit beneath the board in type of the usual size.")"##,
    );
    assert_eq!(warnings, "");
    assert_mentions(
        &svg,
        &[
            r#"viewBox="-50 -250 500 300""#,
            r##"<circle r="25" transform="translate(100 -50)" fill="#00ff00"/>"##,
            r##"<circle r="25" transform="translate(300 -50)" fill="#00ff00"/>"##,
            r#"d="M100,-210a1,1 0 0 0 0,20L200,-190a1,1 0 0 0 0,-20ZM200,-210a"#,
            ">&#60;b&#62;3red</text>",
            r##"font-size="12" fill="#ffffff">This caption"##,
        ],
    );
}

#[test]
fn without_a_board_the_picture_holds_all_of_each_shape() {
    let (svg, _) = drawn(r#"drawBox((1, 1), "wood", to: (8, 4)), drawDisc((9, 2), red)"#);
    assert_mentions(&svg, &[r#"viewBox="0 -500 1000 500""#]);
}

#[test]
fn what_cannot_be_drawn_is_named_and_the_rest_is_drawn() {
    let (svg, warnings) = drawn(
        r##"draw dics(at: (1, 1)), draw disc(at: (1, 1), fil: red), drawDisc(3),
           drawDisc((1, 1), "gren"), drawDisc((1, 1), size: -1), drawDisc((2, 2), "#123456")"##,
    );
    let hints = ["`disc`?", "`fill`?", "position such as (3, 4), not 3", "`green`?", "not -1"];
    assert_mentions(&warnings, &hints);
    assert_mentions(&svg, &["#123456"]);
}

#[test]
fn the_automatic_view_draws_walls_and_links_on_a_board_that_the_match_left_unused() {
    let rules = "(role a) (init (at 1 1)) (init (wallNorth 1 1)) (init (wallNorth 2 2))
        (init (wallNorth 1 2)) (init (wallNorth 2 1)) (init (rope 1 1 2 1)) (init (rope 1 2 2 2))
        (succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5) (legal a go)
        (<= (next (at ?n ?n)) (true (at ?m ?m)) (succ ?m ?n))
        (<= terminal (true (at 5 5))) (goal a 100)";
    let folder = Folder::new();
    folder.write("maze.kif", rules);
    folder.agon(&["play", "maze.kif", "random", "--max-steps=1", "--replay=a.replay"]).ok();
    folder.agon(&["watch", "a.replay", "--svg=a.svg", "--step=0"]).ok();
    let (wall, link) = (r#"d="M50,-156a1,1"#, r#"d="M100,-206a1,1"#);
    assert_mentions(&folder.read("a.svg"), &[r#"viewBox="50 -550 500 500""#, wall, link]);
}

#[test]
fn rerun_reproduces_a_failure_and_shows_a_fix() {
    let (folder, result) = played(&["snake", "greedy", "clumsy.lua"]);
    let original = &result["seats"][1];
    let again = folder.agon(&["rerun", "a.replay", "clumsy.lua", "--json"]).json();
    assert_eq!(again["faults"].as_array().unwrap().len(), 1);
    assert_eq!((&again["faults"], &again["log"]), (&original["faults"], &original["log"]));

    let before = (original["faults"][0]["step"].as_u64().unwrap() - 1).to_string();
    let early =
        folder.agon(&["rerun", "a.replay", "clumsy.lua", "--step", &before, "--json"]).json();
    assert_eq!((early["decisions"].as_array().unwrap().len(), &early["faults"]), (2, &json!([])));

    folder.write("fixed.lua", "function decide(game) return 'west' end");
    folder.agon(&["play", "snake", "greedy", "random", "--replay=b.replay"]).ok();
    let unplaced = folder.agon(&["rerun", "b.replay", "fixed.lua"]).exits(2).stderr;
    assert_mentions(&unplaced, &["--seat", "red (random)"]);
    folder.agon(&["rerun", "b.replay", "fixed.lua", "--seat=red"]).ok();
    let fixed = folder.agon(&["rerun", "a.replay", "fixed.lua", "--html=a.html"]).ok();
    assert_mentions(&fixed, &["red (fixed)", "0 as in the replay", "west instead of"]);
    assert!(folder.path("a.html").exists());
}

#[test]
fn resume_keeps_the_opening_and_lets_other_bots_go_on() {
    let (folder, _) = played(&["snake", "greedy", "greedy"]);
    folder.write("west.lua", "function decide(game) return 'west' end");
    let bots = ["west.lua", "west.lua"];
    folder
        .agon(&[&["resume", "a.replay", "--step=20", "--replay=b.replay"], &bots[..]].concat())
        .ok();
    let (before, after) = (moves(&folder, "a.replay"), moves(&folder, "b.replay"));
    assert_eq!(before[..20], after[..20]);
    assert!(after.len() > 20 && after[20..].iter().all(|mv| mv == "west"), "{after:?}");
}

#[test]
fn without_a_terminal_people_type_lines() {
    let folder = Folder::new();
    let mut command = folder.command(&["play", "tictactoe", "human", "human", "--replay=a.replay"]);
    let run = Run::of(command.write_stdin("1 1\r\n(1, 1)\n2,1\n1 2\n2 2\n1 3")).exits(0);
    assert_mentions(&run.stderr, &["`(1, 1)` is not a legal move now"]);
    assert_mentions(&run.stdout, &["x (human) wins after 5 steps"]);
    assert_eq!(moves(&folder, "a.replay"), ["(1, 1)", "(2, 1)", "(1, 2)", "(2, 2)", "(1, 3)"]);
}

#[test]
fn a_line_plays_only_a_move_that_has_its_whole_words() {
    let folder = Folder::new();
    folder.write(
        "pick.kif",
        "(role a) (init new) (legal a (take 10)) (legal a (take 20))
        (<= (next old) (true new)) (<= terminal (true old)) (goal a 100)",
    );
    let mut command = folder.command(&["play", "pick.kif", "human", "--replay=a.replay"]);
    let run = Run::of(command.write_stdin("2\n10")).exits(0);
    assert_mentions(&run.stderr, &["`2` is not a legal move now"]);
    assert_eq!(moves(&folder, "a.replay"), ["(take 10)"]);
}

#[test]
fn the_automatic_board_does_not_tell_a_person_where_a_hidden_thing_is() {
    let rules = "module Dig seats red
        public dynamic holes : set of (x : 1..9, y : 1..9) = {(1, 1), (1, 2), (2, 1), (2, 2)}
        hidden dynamic gold : (x : 1..30, y : 1..2) = (1, 1)
        controlled pick : Seat -> 1..60000
        agent for each Seat if pick(self) < 3 then gold := (10 * pick(self), 1) end end
        terminal = false
        score(s) = 0
      end";
    let folder = Folder::new();
    folder.write("dig.asm", rules);
    let screens = |moves: &str| {
        Run::of(folder.command(&["play", "dig.asm", "human"]).write_stdin(moves)).exits(0).stderr
    };
    let near = screens("1");
    assert_mentions(&near, &["holes", "step 1, as red sees it"]);
    assert_eq!(near, screens("2"));
}

#[test]
fn wide_letters_do_not_push_the_board_aside() {
    let folder = still(r#"drawBoard((2, 1)), drawText((1, 1), "蛇"), drawText((2, 1), "ab")"#);
    assert_mentions(&folder.agon(&["watch", "a.replay", "--terminal"]).ok(), &["\n  蛇    ab"]);
}

#[test]
#[cfg(target_os = "linux")]
fn watch_hands_the_desktop_a_page_that_outlasts_the_command() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    let watch = || {
        let mut command = folder.command(&["play", "tictactoe", "random", "random", "--watch"]);
        let places = ["PATH", "TMPDIR", "HOME"].map(|name| (name, folder.path("")));
        Run::of(command.envs(places)).exits(0).stderr
    };
    assert_mentions(&watch(), &["no browser could be started"]);
    folder.write("xdg-open", "#!/bin/sh\nprintf %s \"$1\" > opened");
    std::fs::set_permissions(folder.path("xdg-open"), PermissionsExt::from_mode(0o700)).unwrap();
    let said = watch();
    // The command does not wait for the browser.
    let opened = (0..1200).find_map(|_| {
        std::thread::sleep(Duration::from_millis(50));
        std::fs::read_to_string(folder.path("opened")).ok().filter(|path| !path.is_empty())
    });
    let path = opened.expect("xdg-open is run");
    assert_mentions(&said, &[&format!("The page is {path}; if")]);
    assert!(folder.read(&path).starts_with("<!doctype html>"));
    let mode = std::fs::metadata(&path).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "other users of the machine cannot read the bots' logs");

    folder.write("snap/firefox/common/profile", "");
    assert_mentions(&watch(), &[&format!("The page is {}/", folder.path("agon-pages").display())]);
}

/// `agon` in a terminal of its own, on a tmux server of its own.
struct Terminal<'a>(&'a Folder);

impl<'a> Terminal<'a> {
    fn run(folder: &'a Folder, arguments: &str) -> Terminal<'a> {
        let script =
            format!("\"$0\" {arguments}; echo exit $?; stty -a | grep -o '.icanon'; read x");
        let session = ["new-session", "-d", "-x100", "-y30", "sh", "-c", &script];
        let terminal = Terminal(folder);
        terminal.tmux(&[&session[..], &[env!("CARGO_BIN_EXE_agon")]].concat());
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.current_dir(self.0.path(""))
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.path("tmux"));
        String::from_utf8(tmux.args(args).output().expect("tmux is installed").stdout).unwrap()
    }

    /// Presses `keys`, and waits for the screen to show `text`.
    #[track_caller]
    fn press(&self, keys: &[&str], text: &str) -> String {
        if !keys.is_empty() {
            self.tmux(&[&["send-keys"], keys].concat());
        }
        let mut screen = String::new();
        for _ in 0..1200 {
            screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return screen;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("`{text}` never appeared on:\n{screen}");
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_person_steers_with_the_arrow_keys_and_quits() {
    let folder = Folder::new();
    folder.write("mine.lua", "function decide(game) print('\\27[2Jhi') end");
    let terminal = Terminal::run(&folder, "play tron human mine.lua --replay a.replay");
    assert_mentions(&terminal.press(&[], "blue's move"), &["@@", "blue (human)", "orange (mine)"]);
    assert!(!terminal.press(&["Up", "Up", "Right"], "step 3").contains("2Jhi"));
    assert_mentions(&terminal.press(&["C-c"], "icanon"), &["exit 0", " icanon"]);
    let own: Vec<String> = moves(&folder, "a.replay").into_iter().step_by(2).collect();
    assert_eq!(own, ["north", "north", "east"]);
    assert_mentions(&folder.agon(&["watch", "a.replay", "--terminal"]).ok(), &["\\u{1b}[2Jhi"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_person_picks_cells_with_a_cursor() {
    let folder = Folder::new();
    let terminal = Terminal::run(&folder, "play tictactoe human human --replay a.replay");
    terminal.press(&[], "[(1, 1)]");
    terminal.press(&["Right", "Up", "Enter"], "o's move");
    terminal.press(&["3", "Space", "2", "C-h", "C-z", "3", "C-j"], "step 2");
    terminal.press(&["C-c"], "exit 0");
    assert_eq!(moves(&folder, "a.replay"), ["(2, 2)", "(3, 3)"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_signal_leaves_the_terminal_as_it_was() {
    let folder = Folder::new();
    let script = "--version; sh -c 'echo $$ > pid; exec \"$0\" play tictactoe human human' \"$0\"";
    let terminal = Terminal::run(&folder, script);
    terminal.press(&[], "x's move");
    Command::new("sh").args(["-c", &format!("kill {}", folder.read("pid"))]).status().unwrap();
    assert_mentions(&terminal.press(&[], "icanon"), &["exit 143", " icanon"]);
    assert_eq!(terminal.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
}

#[test]
#[ignore = "needs tmux"]
fn matches_are_animated_live_and_from_replays() {
    let folder = Folder::new();
    let script = "play tictactoe random random --live --replay a.replay && \
                  \"$0\" watch a.replay --terminal --step 2";
    let terminal = Terminal::run(&folder, script);
    terminal.press(&[], "The match is over");
    terminal.press(&["Enter"], "tictactoe, step 2");
    terminal.press(&["Left"], "tictactoe, step 1");
    terminal.press(&["v", "Space"], "step 5, as x sees it");
    terminal.press(&["q"], "exit 0");
}
