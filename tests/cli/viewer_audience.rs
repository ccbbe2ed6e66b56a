//! What a page, a picture and the terminal hold for each audience. A page is judged by its data.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Folder, assert_mentions};

/// Each seat seals one bid, which the other never sees. The mistake in the observer quotes blue's.
const SEALED: &str = "module Sealed use Simultaneous, Draw seats red, blue
  hidden dynamic bid(s : Seat) : 0..9999 = 0
  visible bid(s) to viewer when viewer = s
  public dynamic round : 0..2 = 0
  controlled offer : Seat -> 1..9999
  agent for each Seat bid(self) := offer(self) end
  after step round := round + 1 end
  observer
    drawBoard((2, 2)),
    drawCaption((\"bids \", bid(red), \" \", bid(blue))),
    if bid(blue) > 0 then drawEvent((\"sealed \", bid(blue))), drawDisc(bid(blue)) end
  end
  terminal = round = 2
  score(s) = if round = 1 then bid(s) else 0 end
end";

/// A bot that prints, draws, draws wrongly and fails, each time with `word`.
fn bot(word: &str, first: &str) -> String {
    format!(
        "function decide(game)
           print('log of {word}')
           game.draw('text', {{ at = {{ x = 1, y = 1 }}, text = 'mark of {word}' }})
           game.draw('shape of {word}', {{}})
           if not done then done = true return {first} end
           error('fault of {word}')
         end"
    )
}

fn played(rules: &str, bids: [&str; 2]) -> Folder {
    let folder = Folder::new();
    folder.write("game.asm", rules);
    folder.write("a.lua", bot("ours", bids[0])).write("b.lua", bot("theirs", bids[1]));
    folder.agon(&["play", "game.asm", "a.lua", "b.lua", "--seed=1", "--replay=a.replay"]);
    folder
}

/// The summary and the chunks of the page that `agon watch` writes.
fn page(folder: &Folder, args: &[&str]) -> Vec<Value> {
    folder.agon(&[&["watch", "--html=page.html"], args].concat()).ok();
    let unpack = |rest: &str| {
        let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
        let mut text = String::new();
        flate2::read::ZlibDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
        serde_json::from_str(&text).unwrap()
    };
    folder.read("page.html").split("<script type=\"text/plain\">").skip(1).map(unpack).collect()
}

fn page_text(folder: &Folder, args: &[&str]) -> String {
    Value::from(page(folder, args)).to_string()
}

#[test]
fn a_seats_page_is_the_same_whatever_the_other_seat_hides() {
    let (one, other) = (played(SEALED, ["1111", "7777"]), played(SEALED, ["1111", "4444"]));
    // The other bot also uses other fuel, and has no fault.
    other.write("b.lua", "function decide(game) return 4444 end");
    other.agon(&["play", "game.asm", "a.lua", "b.lua", "--seed=2", "--replay=a.replay"]).ok();
    let all = page_text(&one, &["a.replay"]);
    assert_mentions(&all, &["7777", "log of theirs", "mark of theirs", "shape of theirs"]);

    let own = page_text(&one, &["a.replay", "--seat=red"]);
    assert_mentions(&own, &["1111", "log of ours", "mark of ours", "fault of ours"]);
    assert_eq!(own, page_text(&other, &["a.replay", "--seat=red"]));
    let public = page_text(&one, &["a.replay", "--seat=red", "--public"]);
    assert!(public.contains("1111") && !public.contains("7777") && !public.contains("of ours"));
}

#[test]
fn a_seats_page_does_not_quote_a_failure_of_rules_with_secrets() {
    let rules = SEALED.replace("bid(s : Seat) : 0..9999", "bid(s : Seat) : 0..5000");
    let folder = played(&rules, ["1111", "7777"]);
    assert_mentions(page(&folder, &["a.replay"])[0]["failure"].as_str().unwrap(), &["7777"]);
    assert!(!page_text(&folder, &["a.replay", "--seat=red"]).contains("7777"));
}

#[test]
fn without_secrets_a_seats_page_has_the_rules_that_fired_but_nothing_private() {
    let rules = "module Open seats red, blue
      public dynamic total : 0..99999 = 0
      dynamic doubled : 0..99999 = 0
      controlled offer : Seat -> 1..9999
      agent for each Seat total := total + offer(self), doubled := 2 * offer(self) + 1 end
      terminal = total > 9000
      score(s) = 0
    end";
    let folder = played(rules, ["1111", "7777"]);
    assert_mentions(&page_text(&folder, &["a.replay"]), &["15555"]);
    let own = page(&folder, &["a.replay", "--seat=red"]);
    let (words, fired) = (own[1][0].as_array().unwrap(), &own[1][7]);
    let updated = fired[1][2].as_array().unwrap().iter();
    let updated: Vec<_> = updated.map(|word| &words[word.as_u64().unwrap() as usize]).collect();
    assert!(updated.contains(&&json!("total")), "{updated:?}");
    let text = Value::from(own).to_string();
    assert!(text.contains("7777") && !text.contains("15555") && !text.contains("theirs"));
}

#[test]
fn a_seats_picture_and_terminal_hide_the_other_bot_to_the_last_step() {
    let folder = played(SEALED, ["1111", "7777"]);
    let watch = |args: &[&str]| folder.agon(&[&["watch", "a.replay"], args].concat()).exits(0);
    assert_mentions(&watch(&["--terminal"]).stdout, &["log of theirs", "fault of theirs", "7777"]);
    for step in ["--step=1", "--step=2"] {
        let screen = watch(&["--terminal", "--seat=red", step]).stdout;
        assert_mentions(&screen, &["log of ours"]);
        let warnings = watch(&["--svg=a.svg", "--seat=red", step]).stderr;
        for text in [screen, warnings, folder.read("a.svg")] {
            assert!(!text.contains("theirs") && !text.contains("7777"), "{text}");
        }
    }
}

#[test]
fn a_seat_sees_a_score_that_is_no_secret() {
    let folder = played(&SEALED.replace("then bid(s)", "then 55 + round"), ["1111", "7777"]);
    let own = page(&folder, &["a.replay", "--seat=red"]);
    assert_eq!(own[0]["seats"][1]["scores"], json!([[0, 0], [1, 56], [2, 0]]));
    let screen = folder.agon(&["watch", "a.replay", "--terminal", "--seat=red", "--step=1"]).ok();
    assert_mentions(&screen, &["blue (b): 56"]);
}

#[test]
fn a_public_page_has_no_name_or_id_from_a_file_name() {
    let files = [
        ("lovelaceada_48213_9912345_bot.lua", ["lovelace", "48213"]),
        ("Ada Lovelace_48213_assignsubmission_file_bot.lua", ["Lovelace", "48213"]),
        ("Week 3_alove_attempt_2026-10-01-12-00-00_bot.lua", ["alove", "Week"]),
        ("s1234567.lua", ["1234567", "s123"]),
    ];
    let folder = Folder::new();
    for (file, private) in files {
        folder.write(file, "function decide(game) error('no') end");
        folder.agon(&["play", "tictactoe", file, "random", "--seed=1", "--replay=a.replay"]).ok();
        assert_mentions(&page_text(&folder, &["a.replay"]), &private);
        let text = page_text(&folder, &["a.replay", "--public", "--svg=a.svg"]);
        assert_mentions(&text, &["\"bot\":\"random\""]);
        let text = text + folder.read("a.svg").as_str();
        assert!(!private.iter().any(|part| text.contains(part)), "{file}");
    }
}

#[test]
fn a_file_from_a_tournament_has_aliases_and_no_logs_unless_asked() {
    let folder = Folder::new();
    for name in ["lovelace", "turing"] {
        folder
            .write(&format!("hw/{name}.lua"), format!("print('by {name}') function decide() end"));
    }
    let options = ["--aliases", "--works=5", "--rounds=1", "--seed=1", "--out=out"];
    folder.agon(&[&["tournament", "tictactoe", "hw"], &options[..]].concat()).ok();
    let kept = page_text(&folder, &["out", "--match=1", "--private"]);
    assert_mentions(&kept, &["by lovelace", "\"bot\":\"turing\""]);
    for flags in [&["--public"][..], &[]] {
        let data = page(&folder, &[&["out", "--match=1"], flags].concat());
        assert!(data[0]["openingSteps"].as_u64() > Some(0), "the page can say which were drawn");
        let alias = data[0]["seats"][0]["bot"].as_str().unwrap();
        assert_mentions(&folder.read("out/aliases.csv"), &[&format!(",{alias}")]);
        let text = Value::from(data).to_string();
        assert!(!text.contains("lovelace") && !text.contains("turing"));
    }
}
