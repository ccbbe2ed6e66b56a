use std::num::NonZeroU16;

use agon_core::Seed;
use agon_scripting::Submission;

use super::answers::Answers;
use super::*;

/// A bot that is long enough to be compared, and like none that Agon has.
const ORIGINAL: &str = "
local function room(game, start, most)
  local stack, seen, count = { start }, {}, 0
  while #stack > 0 and count < most do
    local top = table.remove(stack)
    count = count + 1
    for _, way in ipairs(game.legal()) do
      local cell = game.newPosition(top, way)
      if not seen[cell] and game.isFreeOfSnakes(cell) then seen[cell] = count stack[#stack + 1] = cell end
    end
  end
  return count * count - #stack
end
function decide(game)
  local record = -1
  for _, way in ipairs(game.legal()) do
    local worth = room(game, game.newPosition(game.getHead(game.me), way), 30) + game.size(game.me) % 3
    if worth >= record + 0.5 then record, game.move = worth, way end
  end
end";

fn bot(name: &str, files: &[(&str, &str)]) -> NamedBot {
    let files = files.iter().map(|(path, text)| ((*path).to_owned(), text.as_bytes().to_vec()));
    let files: Vec<_> = files.collect();
    NamedBot::new(name, Submission { name: name.to_owned(), entry: files[0].0.clone(), files })
}

fn by_text(bots: &[NamedBot]) -> SimilarBots {
    let game = agon_runner::rules::load("snake", &[]).unwrap();
    let (compared, mut pairs) = (ComparedBots::new(bots, &[]), SimilarPairs::new());
    compared.compare_text(game.info(), &mut pairs);
    compared.conclude(pairs)
}

fn groups(similar: &SimilarBots) -> Vec<String> {
    let mut groups = Vec::from_iter(similar.groups.iter().map(|group| group.bots.join(" ")));
    groups.sort();
    groups
}

#[test]
fn no_disguise_hides_a_copy_and_the_page_shows_it_as_text() {
    let renamed = ORIGINAL.replace("game", "g").replace("stack", "größe").replace("30", "25");
    let padded =
        renamed.replace('\n', " --[==[ ]] <script>\n]==] pad = 1 if false then pad = 2 end ");
    let (helper, main) = padded.split_at(padded.find("function decide").unwrap());
    let helper =
        format!("local M = {{}} {} return M", helper.replace("local function ", "function M."));
    let main = format!("local util = require 'util' {}", main.replace("room(", "util.room("));
    let similar = by_text(&[
        bot("ada", &[("bot.lua", ORIGINAL)]),
        bot("<b>", &[("bot.lua", &main), ("util.lua", &helper)]),
    ]);
    assert_eq!(groups(&similar), ["<b> ada"]);
    assert!(similar.groups[0].pairs[0].text > Some(0.9), "{}", similar.groups[0].why);
    let page = similar.page().unwrap();
    assert!(page.contains(">count = count + 1</mark>") && page.contains("util.lua"));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<b>"));
}

#[test]
fn copies_are_found_in_every_language() {
    let braces = "/* a */ total = 0; for (k = 0; k < n * 2; k++) { cell = grid[k % w][k / w]; // b
        if (cell > total && !seen[k]) { total = cell - k * bonus; seen[k] = weigh(cell, k, n); }
        bonus = (bonus + total) / 2 + weigh(n, w, 1); } return total * bonus - grid[0][w - 1];";
    let asm = "module Bot -- a
        derived gap(k : Int) : Int = weigh(k mod w, k / w) * bonus - total
        agent decide total := total + gap(n) * 2, bonus := (bonus + total) / 2 + weigh(n, w)
        choose k in legalMoves with gap(k) > total and not seen(k) do seen(k) := gap(k + 1) > 0
        end end end";
    for (file, text) in [("b.rhai", braces), ("b.c", braces), ("b.cpp", braces), ("b.asm", asm)] {
        let changes =
            [("total", "sum"), (" = ", "\n=\t"), (" / ", "/"), (" - ", "-"), (" a ", "'")];
        let copy = changes.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let bots = [bot("a", &[(file, text)]), bot("b", &[(file, &copy)])];
        let similar = by_text(&bots);
        assert_eq!(groups(&similar), ["a b"], "{file}");
        assert!(similar.groups[0].why.starts_with("100% "), "{file}: {}", similar.groups[0].why);
    }
    let modules = [("a", "\0asm1"), ("b", "\0asm2"), ("c", "\0asm1")];
    assert_eq!(groups(&by_text(&modules.map(|(name, it)| bot(name, &[("b.wasm", it)])))), ["a c"]);
}

#[test]
fn given_tiny_and_widely_shared_code_is_no_evidence() {
    let game = agon_runner::rules::load("snake", &[]).unwrap();
    let tiny = Submission::single("b.lua", "function decide(game) return game.legal()[1] end");
    let given = given::starters(game.info()).chain(given::examples().map(|(bot, _)| bot));
    let given = Vec::from_iter(given.chain([tiny]));
    assert!(given.len() > 15, "the manual's pages were not read");
    let handout = vec![Submission::single("b.lua", ORIGINAL); 30];
    let all = given.iter().chain(&given).chain(&handout).enumerate();
    let bots = Vec::from_iter(all.map(|(at, bot)| NamedBot::new(at.to_string(), bot.clone())));
    assert_eq!(groups(&by_text(&bots)), [""; 0]);
}

#[test]
fn copies_of_a_bundled_bot_are_listed_however_many_there_are() {
    let hunter = agon_bots::find("snake", "hunter").unwrap().text.replace("frontier", "edge");
    let mut bots =
        Vec::from(["a", "b", "c", "d", "e", "hunter"].map(|it| bot(it, &[("b.lua", &hunter)])));
    bots.push(bot("own", &[("b.lua", ORIGINAL)]));
    let similar = by_text(&bots);
    assert_eq!(groups(&similar), ["a b bundled:hunter c d e hunter"]);
    assert!(similar.is_copy_of_bundled("e") && !similar.is_copy_of_bundled("own"));
}

#[test]
fn text_that_is_no_program_is_read_to_its_end() {
    let long = |piece: &str| piece.repeat(50_000);
    for ending in ["lua", "cpp"] {
        let texts = [long("\"\\"), long("é"), "→ --[[ /* `".to_owned(), "'\\".to_owned()];
        let file = format!("b.{ending}");
        let bots = texts.map(|text| bot(&text.len().to_string(), &[(&file, &text)]));
        assert_eq!(groups(&by_text(&bots)), [""; 0]);
    }
}

#[test]
fn only_agreement_that_few_others_share_is_evidence() {
    // Like the usual way to play in half of the positions, and in its own way in the others.
    let style = |seed: u128| -> Answers {
        let mut stream = Seed(seed).stream("style", 0);
        let mut answer = || NonZeroU16::new(1 + (stream.below(2) * stream.below(8)) as u16);
        (0..240).map(|_| answer()).collect()
    };
    let mut with_chance = style(1);
    with_chance.iter_mut().step_by(7).for_each(|answer| *answer = None);
    let mut bots = vec![style(1), with_chance, style(2), style(2)];
    bots.extend([vec![None; 240], vec![None; 240]]);
    bots.extend(vec![style(3); 20]);
    bots.extend((10..100).map(style));
    let first_given = bots.len();
    bots.push(style(2));
    let pairs = behaviour::compare(&bots, first_given, BEHAVIOUR_CROWD);
    assert_eq!(Vec::from_iter(pairs.iter().map(|(pair, _)| *pair)), [[0, 1]]);
}
