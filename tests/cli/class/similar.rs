//! The private list of similar bots.

use super::{assert_unpublished, files_in};
use crate::support::{Folder, assert_mentions, repository};

/// Rates each direction by a formula of the cell that it leads to.
const LUA: &str = "
function decide(game)
  local head, record = game.getHead(game.me), -1
  local tail = game.getTail(game.me)
  for _, way in ipairs(game.legal()) do
    local p = game.newPosition(head, way)
    local worth = (p.x * 7 + p.y * 13 + tail.x * tail.y) % 17
    if game.insideLimits(p) then worth = worth + (p.x + tail.y) % 3 * 2 end
    if game.isSnakeTail(p) then worth = worth + game.size(game.me) * 3 end
    if worth > record then record, game.move = worth, way end
  end
end";

const RHAI: &str = "
fn rate(g, to) {
    let last = g.getTail(g.me);
    let base = (last.x * last.y + 7 * to.x + 13 * to.y) % 17;
    let inside = if g.insideLimits(to) { 2 * ((last.y + to.x) % 3) } else { 0 };
    base + inside + if g.isSnakeTail(to) { 3 * g.size(g.me) } else { 0 }
}
fn decide(g) {
    let top = -1;
    for d in g.legal() {
        let value = rate(g, g.newPosition(g.getHead(g.me), d));
        if top < value { g.move = d; top = value; }
    }
}";

#[test]
fn a_translation_and_a_bundled_bots_copy_are_listed_in_private() {
    let folder = Folder::new();
    let hunter = std::fs::read_to_string(repository("bots/snake/hunter.lua")).unwrap();
    folder.write("class/ada.lua", LUA).write("class/bob.rhai", RHAI);
    folder.write("class/cy.lua", hunter.replace("frontier", "edge"));
    let honest = ["return game.randomMove()", "return game.randomMove() ", "", "error('no')"];
    for (number, body) in honest.iter().enumerate() {
        folder.write(&format!("class/{number}.lua"), format!("function decide(game) {body} end"));
    }
    let command = "tournament snake class --out out --against random --rounds 1 --works 1 --seed 1 \
                   --set rounds=25 --seats 2";
    let run = || {
        let run = folder.agon(&crate::bots::words(command)).exits(0);
        assert_mentions(&[run.stdout, run.stderr].concat(), &["2 groups", "similar.html"]);
        folder.read("out/data/similar.json")
    };
    let list = run();
    let groups: serde_json::Value = serde_json::from_str(&list).unwrap();
    assert_eq!(groups[0]["bots"], serde_json::json!(["cy", "hunter"]));
    assert_eq!(groups[1]["bots"], serde_json::json!(["ada", "bob"]));
    assert_mentions(groups[1]["why"].as_str().unwrap(), &["choose the same move"]);
    assert_unpublished(&folder, &["imilar", "hunter"]);
    assert!(files_in(&folder, "out/feedback").values().all(|text| !text.contains("imilar")));

    let site = folder.read("out/site/index.html");
    let podium = site.split_once("class=\"podium\"").unwrap().1.split_once("</div>").unwrap().0;
    assert!(podium.contains("medal m1") && !podium.contains("<b>cy</b>"), "{podium}");

    // The answers are kept, and asked for again if they are damaged.
    let written = || folder.path("out/.similar-answers").metadata().unwrap().modified().unwrap();
    let first = written();
    assert_eq!((run(), written()), (list.clone(), first));
    folder.write("out/.similar-answers", "{\"cut");
    assert_eq!(run(), list);
}
