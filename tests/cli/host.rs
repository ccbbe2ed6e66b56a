//! A machine that lacks something: Agon does without it or says so, and charges no bot.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;

use agon_tournament::Results;
use serde_json::json;

use crate::bots::{CAUTIOUS, DICE, standing, words};
use crate::support::{Folder, Run, assert_mentions};

const C_BOT: &str = r#"#include "agon.h"
#include <stdlib.h>
void decide(Game game) {
  char *volatile kept = malloc(9 << 20);
  Game next = game_fork(game);
  game_setMove(game, game_randomMove(next));
  agon_free(next);
}
"#;
const WITH_C_BOT: &str =
    "tournament tictactoe ada.c random --rounds 2 --seed 1 --works 1 --json --out out";

/// Runs `agon` with the words of `line`, after the shell's commands in `setting`.
pub fn under(folder: &Folder, setting: &str, line: &str) -> Run {
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(folder.path("")).env("XDG_CACHE_HOME", folder.path("cache"));
    let script = format!("{setting}; exec \"$0\" \"$@\"");
    Run::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_agon")]).args(words(line)))
}

#[track_caller]
fn assert_nothing_is_stored(folder: &Folder) {
    if let Ok(results) = Results::open(&folder.path("out")) {
        results.outcomes(|outcome| panic!("{outcome:?} is stored")).unwrap();
    }
}

/// Writes a script that stands in for clang, and does `mischief` when it is to compile.
fn wrap_clang(folder: &Folder, mischief: &str) -> &'static str {
    let script =
        format!("#!/bin/sh\ncase \"$*\" in *' -c '*) {mischief};; esac\nexec clang-19 \"$@\"");
    let path = folder.write("clang", script).path("clang");
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    "export AGON_CLANG=./clang"
}

#[test]
fn a_limit_on_address_space_changes_no_match() {
    let folder = Folder::new();
    folder.write("cautious.lua", CAUTIOUS).agon(&words("new bot snake --lang asm --out a")).ok();
    let hoarder =
        "all = {} function decide(game) while true do all[#all + 1] = ('x'):rep(1 << 20) end end";
    folder.write("hoarder.lua", hoarder);
    for line in [
        "play connect4 --seed 1 --json",
        "play snake a a a cautious.lua greedy mcts a a --max-steps 24 --fuel 30000 --seed 1 --json",
        "play tictactoe random hoarder.lua --fuel 90000000 --seed 1 --json",
    ] {
        assert_eq!(
            under(&folder, "ulimit -v 1000000", line).json(),
            folder.agon(&words(line)).json()
        );
    }
    let line = "tournament snake greedy a cautious.lua --rounds 1 --max-steps 30 --works 1 --seed 1 --json --out";
    let limited = under(&folder, "ulimit -v 1000000", &format!("{line} limited")).json();
    assert_eq!(limited, folder.agon(&words(&format!("{line} free"))).json());
}

#[test]
fn too_little_memory_for_what_a_bot_is_allowed_is_not_its_fault() {
    let folder = Folder::new();
    let large = "function decide(game) local text = ('x'):rep(1 << 29) end";
    folder.write("large.lua", large).write("small.rhai", "fn decide(game) {}");
    let limits = "--memory 4000 --fuel 1000000000000";
    for (limit, line) in [
        ("ulimit -d", "tournament connect4 random large.lua --works 1 --out out"),
        ("ulimit -v", "tournament connect4 random small.rhai --works 1 --out out"),
        ("ulimit -v", "play connect4 random small.rhai --realtime"),
    ] {
        let run = under(&folder, &format!("{limit} 400000"), &format!("{line} {limits}"));
        assert_mentions(&run.fails(), &["no bot is charged", limit, "390 MB"]);
        assert_nothing_is_stored(&folder);
    }
}

#[test]
fn a_lack_of_open_files_is_named() {
    let folder = Folder::new();
    let line = "tournament tictactoe dice.lua random --rounds 1 --works 1 --out out";
    let errors = under(folder.write("dice.lua", DICE), "ulimit -n 9", line).fails();
    assert_mentions(&errors, &["cannot start a worker", "ulimit -n"]);
    assert_nothing_is_stored(&folder);
}

#[test]
fn a_missing_compiler_stops_the_run_and_costs_no_grade() {
    let folder = Folder::new();
    folder.write("ada.c", C_BOT);
    for line in [WITH_C_BOT, "play tictactoe ada.c", "check tictactoe ada.c"] {
        let run = under(&folder, "export AGON_CLANG=no-such-clang", line);
        assert_eq!(run.stdout, "");
        assert_mentions(&run.fails(), &["`ada`", "no fault of the bot", "apt install"]);
    }
    assert!(!folder.path("out/results.sqlite").exists());
}

#[test]
#[ignore = "needs clang"]
fn a_compiler_that_the_host_lets_down_costs_no_grade() {
    let folder = Folder::new();
    folder.write("ada.c", C_BOT);
    let refusal = |setting: &str| under(&folder, setting, WITH_C_BOT).fails();
    for (mischief, cause) in [
        ("kill -KILL $$", "killed from outside"),
        ("kill -SEGV $$", "does not work"),
        ("echo 'error: no luck' >&2; exit 1", "does not work (error: no luck)"),
    ] {
        assert_mentions(&refusal(wrap_clang(&folder, mischief)), &["no fault of the bot", cause]);
    }
    // This script is also the linker, whose first argument is `-m`.
    let script = "#!/bin/sh\n[ $1 = -m ] && kill -KILL $$\nexec clang-19 -fuse-ld=$0 \"$@\"";
    folder.write("clang", script);
    assert_mentions(&refusal("export AGON_CLANG=./clang"), &["killed from outside"]);
    assert_mentions(&refusal("export TMPDIR=$PWD/none"), &["temporary folder"]);
    assert_mentions(&refusal("ulimit -f 8"), &["temporary folder"]);
    let starved = wrap_clang(&folder, "kill -ABRT $$");
    assert_mentions(&refusal(&format!("ulimit -v 2000000; {starved}")), &["ulimit -v"]);
    assert!(!folder.path("out/results.sqlite").exists());

    let limited = under(&folder, "ulimit -v 1000000", WITH_C_BOT).json();
    assert_eq!(standing(&limited, "ada")["forfeits"], 0);
    assert_eq!(limited, under(&folder, "rm -r out cache", WITH_C_BOT).json());
}

#[test]
#[ignore = "needs clang"]
fn code_that_does_not_compile_is_charged_whatever_it_makes_the_compiler_say() {
    let folder = Folder::new();
    for code in [
        "#error No space left on device: Killed, out of memory",
        "#pragma clang __debug crash",
        "char large[1 << 27] = {1};\nvoid decide(int game) { __builtin_printf(\"%s\", large + game); }",
    ] {
        let standings = under(folder.write("ada.c", code), "true", WITH_C_BOT).json();
        let ada = standing(&standings, "ada");
        assert_eq!(ada["forfeits"], ada["matches"], "{code}");
    }
}

#[test]
#[ignore = "needs clang"]
fn code_that_takes_all_of_the_compilers_time_or_memory_is_charged() {
    let folder = Folder::new();
    let endless = "#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif";
    let huge = "int all[1 << 28] = {[0 ...(1 << 28) - 1] = 1};";
    // The compiler's own limits are lowered, so that they are soon reached.
    for (code, limit) in [(endless, "ulimit -S -t 1"), (huge, "ulimit -d 200000")] {
        let clang = wrap_clang(folder.write("ada.c", code), limit);
        let errors = under(&folder, clang, "play tictactoe ada.c").fails();
        assert_mentions(&errors, &["cannot load `ada`", "the compiler gave up"]);
    }
}

#[test]
#[ignore = "needs clang"]
fn eight_seats_of_c_and_rhai_fit_in_a_gigabyte() {
    let folder = Folder::new();
    let line = format!("play snake {} greedy --max-steps 8 --seed 1 --json", "ada.c ".repeat(7));
    let limited = under(folder.write("ada.c", C_BOT), "ulimit -v 1000000", &line).json();
    assert_eq!(limited, under(&folder, "true", &line).json());
}

#[test]
#[ignore = "needs clang"]
fn a_bot_is_compiled_again_only_if_it_or_its_rules_or_its_compiler_changed() {
    let folder = Folder::new();
    // While the file `off` is there, this compiler cannot even be asked for its version.
    let off = folder.path("off");
    let clang = wrap_clang(&folder, "true");
    let guard = format!("\n[ -e '{}' ] && exit 9\n", off.display());
    let script = folder.read("clang").replacen('\n', &guard, 1);
    folder.write("clang", &script).write("ada.c", C_BOT).write("bob.c", "no C");
    let line = WITH_C_BOT.replace("random", "bob.c");
    let first = under(&folder, clang, &line).json();

    let again = under(folder.write("off", ""), clang, &line).json();
    assert_eq!((&again["played_now"], &again["standings"]), (&json!(0), &first["standings"]));
    let compiles =
        |line: &str| assert_mentions(&under(&folder, clang, line).fails(), &["does not work"]);
    compiles("play connect4 ada.c");
    folder.write("ada.c", format!("{C_BOT}\n"));
    compiles(&line);
    folder.write("ada.c", C_BOT).write("clang", format!("{script}\n"));
    compiles(&line);
}
