//! The GDL manual's commands, and what `check` says about faulty sheets.

use crate::support::{Folder, assert_mentions, repository};

/// Runs each command of the manual's `console` blocks in one folder, beside the files that the
/// other blocks name in their first line. `…` stands for output that is left out.
#[test]
fn the_manuals_commands_print_what_it_shows() {
    let manual = std::fs::read_to_string(repository("docs/gdl.md")).unwrap();
    let (folder, mut commands) = (Folder::new(), 0);
    for block in manual.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "console" {
            folder.write(text.split([' ', ',', '\n']).nth(1).unwrap(), text);
            continue;
        }
        for session in text.split("$ agon ").skip(1) {
            let (call, shown) = session.split_once('\n').unwrap();
            let words = shlex::split(call).unwrap();
            let run = folder.agon(&Vec::from_iter(words.iter().map(String::as_str)));
            let parts = Vec::from_iter(shown.split('…').map(str::trim));
            assert_mentions(&[run.stdout, run.stderr].concat(), &parts);
            commands += 1;
        }
    }
    assert!(commands >= 7, "{commands}");
}

#[test]
fn check_gives_each_mistake_a_line_or_a_path() {
    let river = agon_games::find("river").unwrap().1;
    let line = format!("river.kif:{}:", river.lines().count() + 1);
    for (addition, words) in [
        ("(<= (eaten ?x) (not (eats ?x goat)))", ["`?x` is unsafe", &line]),
        ("(<= waiting (not waiting))", ["depends on its own negation", &line]),
        ("(<= (true full) waiting)", ["`true` cannot be", &line]),
        ("(<= terminal (does farmer row))", ["cannot depend on `does`", &line]),
        ("(<= terminal (eaten goat)", ["never closed", &line]),
        ("(<= (sees farmer x) waiting)", ["GDL-II, which is not supported yet", &line]),
        ("(role dog) (goal dog 0)", ["dog has no legal move", "agon walk river.kif"]),
        ("(role dog) (legal dog nap)", ["dog has no goal", "agon walk river.kif '"]),
        ("(<= (goal farmer 5) (eaten goat))", ["more than one goal: 0, 5", "'(carry cabbage)'"]),
    ] {
        let folder = Folder::new();
        folder.write("river.kif", format!("{river}{addition}\n"));
        let run = folder.agon(&["check", "river.kif", "--matches=20"]).exits(1);
        assert_mentions(&[run.stdout, run.stderr].concat(), &words);
    }
}

#[test]
fn a_sheet_means_the_same_however_it_was_saved() {
    let river = agon_games::find("river").unwrap().1.replace("A farmer", "Un fermier fatigué");
    let utf16 = format!("\u{feff}{river}");
    let savings: [(&str, Vec<u8>); 7] = [
        ("clean.kif", river.clone().into()),
        ("My Game.KIF", format!("\u{feff}{}", river.replace('\n', "\r\n")).into()),
        ("old mac.gdl", river.replace('\n', "\r").into()),
        ("tabs.kif", river.replace("    ", "\t").trim_end().into()),
        ("pasted.kif", river.replace("    ", "\u{a0}\u{a0}").into()),
        ("latin.kif", river.chars().map(|letter| letter as u8).collect()),
        ("notepad.kif", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ];
    let folder = Folder::new();
    let walk = |game| folder.agon(&["walk", game, "(carry goat)", "--why", "(at goat right)"]).ok();
    for (name, bytes) in savings {
        folder.write(name, bytes);
        assert_eq!(walk(name), walk("river"), "{name}");
    }
}
