//! `agon perft`, `agon graph` and `agon solve`.

use std::collections::BTreeMap;

use agon_analysis::{Graph, Meter, Size};
use serde_json::{Value, json};

use crate::support::{Folder, Run, agon, assert_mentions, shared};

const TICTACTOE: [u64; 10] = [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872, 0];

const NIM: &str = "module Nim
  param pile : 1..1000 = 21
  seats first, second
  public dynamic sticks : 0..pile = pile
  dynamic winner : Seat
  controlled take : Seat -> 1..3
  legal(s, n) = n <= sticks
  agent for each Seat
    sticks := sticks - take(self), if take(self) = sticks then winner := self end
  end
  terminal = sticks = 0
  score(s) = if s = winner then 1 else 0 end
end";

/// Keep a die's value or roll again: twice at most, or as often as one likes if rolls are `free`.
const DICE: &str = "module Dice
  param free : Bool = false
  seats player
  public dynamic die : 1..6 = 1
  public dynamic rolls : 0..2 = 0
  dynamic kept : Bool = false
  controlled keep : Seat -> Bool
  legal(s, k) = k or rolls < 2
  agent for each Seat
    if keep(self) then kept := true
    else
      choose n in 1..6 do die := n end,
      if not free then rolls := rolls + 1 end
    end
  end
  terminal = kept
  score(s) = die
end";

/// Two seats push a token along a line, which may go on for ever. Each wins at its own end.
const TUG: &str = "module Tug
  param strength : 1..2 = 1
  seats west, east
  public dynamic token : -4..4 = 0
  controlled push : Seat -> -2..2
  legal(s, n) = if s = east then n in -1..strength else n in -1..1 end
  agent for each Seat
    token := max(-4, min(4, token + push(self)))
  end
  terminal = token = -4 or token = 4
  score(s) = if (s = east) = (token = 4) then 1 else 0 end
end";

fn on(rules: &str, command: &str, options: &[&str]) -> Run {
    Folder::new().write("game.asm", rules).agon(&[&[command, "game.asm"], options].concat())
}

fn perft(game: &str, depth: usize) -> Value {
    agon(&["perft", game, &depth.to_string(), "--json"]).json()
}

/// The last state of the walk along a solution's plan.
fn follow(game: &str, solution: &Value) -> Value {
    let mut args = vec!["walk", game, "--json"];
    args.extend(solution["plan"].as_array().unwrap().iter().map(|step| step.as_str().unwrap()));
    agon(&args).json_lines().pop().unwrap()
}

#[test]
fn perft_gives_the_known_counts() {
    assert_eq!(perft("tictactoe", 10), json!({"counts": TICTACTOE}));
    assert_eq!(perft("tictactoe_gdl", 10), json!({"counts": TICTACTOE}));
    let connect4 = [7, 49, 343, 2401, 16807, 117649, 823536, 5673234];
    assert_eq!(perft("connect4", 8), json!({"counts": connect4}));
    assert_eq!(perft("tron", 2), json!({"counts": [16, 256]}));
}

#[test]
fn breakthrough_and_reversi_have_their_known_counts() {
    assert_eq!(perft("breakthrough", 3), json!({"counts": [22, 484, 11132]}));
    assert_eq!(perft("reversi", 4), json!({"counts": [4, 12, 56, 244]}));
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn asm_games_count_as_their_public_sheets_do() {
    // Each depth is past the first captures, wins or passes that there can be.
    for (game, depth) in [("connect4", 8), ("breakthrough", 5), ("reversi", 8)] {
        let counts = perft(game, depth);
        assert_eq!(counts, perft(&shared(&format!("gdl/games/{game}.kif")), depth), "{game}");
        let expected = std::fs::read(shared(&format!("gdl/expected/{game}.json"))).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let [ours, known] = [&counts["counts"], &expected["perft"]].map(|v| v.as_array().unwrap());
        assert!(ours.len() == depth && ours.starts_with(known), "{game}: {ours:?}, {known:?}");
    }
}

#[test]
fn connect_four_on_four_by_four_is_a_draw() {
    let size = ["connect4", "--set=columns=4", "--set=rows=4", "--json"];
    assert_eq!(agon(&[&["graph"], &size[..]].concat()).json()["states"], 161_029);
    let solution = agon(&[&["solve"], &size[..]].concat()).json();
    assert_eq!(solution["scores"], json!([50, 50]));
    assert_eq!(solution["plan"].as_array().unwrap().len(), 16);
}

#[test]
fn each_outcome_of_chance_is_a_path_and_a_transition() {
    assert_eq!(on(DICE, "perft", &["4", "--json"]).json(), json!({"counts": [7, 42, 36, 0]}));
    let counts = json!({"states": 26, "transitions": 55, "terminals": 13});
    assert_eq!(on(DICE, "graph", &["--json"]).json(), counts);
}

#[test]
fn perft_counts_past_64_bits_and_stops_before_128() {
    let run = on(NIM, "perft", &["100", "--set", "pile=1000"]).exits(0);
    assert_mentions(&run.stdout, &[&format!("80  {}\n", 3_u128.pow(80))]);
    assert_mentions(&run.stderr, &["2^128"]);
    assert_eq!(run.stdout.lines().count(), 81);
}

#[test]
fn a_search_stops_at_its_size_with_what_it_has() {
    let run = agon(&["perft", "connect4", "9", "--max-states", "1000", "--json"]);
    assert_mentions(&run.stderr, &["1000 states", "--max-states"]);
    assert_eq!(run.json()["counts"], json!([7, 49, 343]));
    for (limit, value) in
        [("--max-states", "500"), ("--max-transitions", "500"), ("--max-memory", "1")]
    {
        let run = agon(&["graph", "connect4", limit, value, "--json"]);
        assert_mentions(&run.stderr, &[limit]);
        let graph = run.json();
        assert!(graph["stopped"].is_string() && graph["states"].as_u64() > Some(100), "{graph}");
        let solution = agon(&["solve", "connect4", limit, value, "--json"]).json();
        assert!(solution["stopped"].is_string() && solution["scores"].is_null(), "{solution}");
    }
}

#[test]
fn tictactoe_has_its_known_graph_and_is_a_draw() {
    for game in ["tictactoe", "tictactoe_gdl"] {
        let counts = json!({"states": 5478, "transitions": 16167, "terminals": 958});
        assert_eq!(agon(&["graph", game, "--json"]).json(), counts);
        let solution = agon(&["solve", game, "--json"]).json();
        assert_eq!(solution["scores"], json!([50, 50]));
        assert_eq!(follow(game, &solution)["scores"], json!([50, 50]));
    }
}

fn assert_is_the_river_crossing(game: &str) {
    let counts = json!({"states": 15, "transitions": 26, "terminals": 6});
    assert_eq!(agon(&["graph", game, "--json"]).json(), counts);
    let solution = agon(&["solve", game, "--json"]).json();
    assert_eq!(
        (&solution["scores"], solution["plan"].as_array().unwrap().len()),
        (&json!([100]), 7)
    );
    assert_eq!(follow(game, &solution)["scores"], json!([100]));
    assert_eq!(river_graph(game), river_graph("river_asm"));
}

/// Each state's score and transitions, in terms that do not depend on how the rules spell things.
/// A state goes by who has crossed: the farmer, or the first letter of a cargo.
fn river_graph(game: &str) -> BTreeMap<u8, (Option<i64>, Vec<u8>)> {
    let game = agon_runner::rules::load(game, &[]).unwrap();
    let graph = Graph::explore(&*game, &mut Meter::new(Size::DEFAULT, |_| {}));
    let crossing = |mv: String| {
        let cargo = mv.rsplit(' ').next().unwrap().chars().next();
        1 | "wgc".chars().position(|letter| Some(letter) == cargo).map_or(0, |place| 2 << place)
    };
    let name =
        |state| graph.path_to(state).texts(&*game).into_iter().map(crossing).fold(0, |a, b| a ^ b);
    let describe = |state| {
        let mut targets: Vec<u8> = graph.edges(state).iter().map(|edge| name(edge.to)).collect();
        targets.sort_unstable();
        (name(state), (graph.scores(state).map(|scores| scores[0]), targets))
    };
    let states: BTreeMap<_, _> = graph.ids().map(describe).collect();
    assert_eq!(states.len(), graph.states());
    states
}

#[test]
fn the_river_crossing_has_one_graph_in_both_languages() {
    assert_is_the_river_crossing("river");
    assert_is_the_river_crossing("river_asm");
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_tutorials_game_has_that_graph_too() {
    assert_is_the_river_crossing(&shared("gdl/river-crossing.kif"));
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn a_trillion_joint_moves_are_counted_and_never_listed() {
    let game = shared("gdl/games/gt_two_thirds_6p.kif");
    assert_eq!(perft(&game, 1), json!({"counts": [101_u64.pow(6)]}));
    assert!(
        agon(&["graph", &game, "--max-transitions", "200", "--json"]).json()["stopped"].is_string()
    );
    assert_mentions(&agon(&["solve", &game]).fails(), &["at the same time"]);
}

#[test]
fn the_picture_has_every_state_move_and_goal() {
    let folder = Folder::new();
    folder.agon(&["graph", "river", "--out", "river.svg"]).ok();
    let svg = folder.read("river.svg");
    assert_eq!(svg.matches(">(boat ").count(), 15);
    assert_eq!((svg.matches(">goal 0<").count(), svg.matches(">goal 100<").count()), (5, 1));
    assert_eq!(svg.matches("z\" fill=").count(), 26, "one arrowhead per transition");
    assert_eq!(svg.matches("stroke-width=\"3\"").count(), 7, "the best plan is thick");

    folder.agon(&["graph", "river", "--out", "river.DOT"]).ok();
    let dot = folder.read("river.DOT");
    assert_eq!((dot.matches(" -> ").count(), dot.matches("peripheries=2").count()), (26, 6));
    assert_mentions(
        &folder.agon(&["graph", "river", "--out", "river.png"]).exits(2).stderr,
        &[".svg"],
    );
}

#[test]
fn a_large_graph_is_cut_to_what_a_slide_can_show() {
    let folder = Folder::new();
    for game in ["tictactoe", "tictactoe_gdl"] {
        let run = folder.agon(&["graph", game, "--out", "a.svg"]).exits(0);
        assert_mentions(&run.stderr, &["of the states (--show)"]);
        let svg = folder.read("a.svg");
        let size = svg.split("viewBox=\"0 0 ").nth(1).unwrap().split(['"', ' ']).take(2);
        let size: Vec<u32> = size.map(|number| number.parse().unwrap()).collect();
        assert!(size[0] <= 2000 && size[1] <= 1220, "{game}: {size:?}");
        assert_mentions(&svg, &[">x 50, o 50<"]);
        assert!(!svg.contains('…'), "a fact is cut:\n{svg}");
    }
    folder.agon(&["graph", "snake", "--max-states=9000", "--out", "a.svg"]).ok();
    assert_mentions(&folder.read("a.svg"), &[">0 start<", ">north<"]);
    folder.agon(&["graph", "river_asm", "--out", "a.svg"]).ok();
    let svg = folder.read("a.svg");
    assert!(svg.contains("In every box: current = farmer.") && !svg.contains(">current"), "{svg}");
}

#[test]
fn names_stay_text_in_pictures() {
    let folder = Folder::new();
    let rules = "(role r) (init <b>&\"\\) (legal r </svg>) (next end) (<= terminal (true end)) (goal r 100)";
    folder.write("a.kif", rules).agon(&["graph", "a.kif", "--out", "a.svg"]).ok();
    assert_mentions(&folder.read("a.svg"), &[">&lt;b&gt;&amp;\"\\<", ">&lt;/svg&gt;<"]);
    folder.agon(&["graph", "a.kif", "--out", "a.dot"]).ok();
    assert_mentions(&folder.read("a.dot"), &[r#"label="<b>&amp;\"\\""#]);
}

#[test]
fn nim_is_lost_on_multiples_of_four_and_the_loser_holds_out() {
    for (pile, scores, steps) in [(21, [1, 0], 11), (20, [0, 1], 10), (3, [1, 0], 1)] {
        let solution = on(NIM, "solve", &["--set", &format!("pile={pile}"), "--json"]).json();
        assert_eq!(solution["scores"], json!(scores));
        assert_eq!(solution["plan"].as_array().unwrap().len(), steps);
    }
}

#[test]
fn with_chance_the_scores_are_expected_values() {
    let solution = on(DICE, "solve", &["--json"]).json();
    assert_eq!(solution["scores"], json!([4.25]));
    let mut steps: Vec<_> =
        solution["plan"].as_array().unwrap().iter().map(|s| s.as_str().unwrap()).collect();
    steps.push("--json");
    assert_eq!(on(DICE, "walk", &steps).json_lines().pop().unwrap()["terminal"], true);
    assert_eq!(on(DICE, "solve", &["--set", "free=true", "--json"]).json()["scores"], json!([6]));
}

#[test]
fn a_draw_that_no_choose_can_make_is_refused() {
    let refusal = |options: &[&str]| on(DICE, "walk", options).fails();
    assert_mentions(&refusal(&["false @6"]), &["step 1: 6 is no candidate", "0 to 5"]);
    assert_mentions(&refusal(&["false @5,1"]), &["no `choose` is left for the draw 1"]);
    assert_mentions(&refusal(&["--start=3"]), &["--start: no `choose` is left"]);
    assert_mentions(&on(DICE, "walk", &["false @5"]).ok(), &["+ die = 6"]);
}

#[test]
fn a_game_with_cycles_is_solved_if_a_seat_can_force_its_end() {
    let solution = on(TUG, "solve", &["--set", "strength=2", "--json"]).json();
    assert_eq!(solution["scores"], json!([0, 1]));
    // East gains one place a round, however hard west pulls.
    assert_eq!(solution["plan"].as_array().unwrap().len(), 8);
    let open = on(TUG, "solve", &["--json"]).json();
    assert_eq!((&open["scores"], &open["secured"]), (&Value::Null, &json!([0, 0])));
    assert_mentions(&on(TUG, "solve", &[]).ok(), &["Not solved", "never ends"]);
}

#[test]
fn solve_says_what_it_cannot_solve() {
    assert_mentions(
        &agon(&["solve", "tron"]).fails(),
        &["blue and orange choose at the same time"],
    );
    let endless = NIM
        .replace("terminal = sticks = 0", "terminal = false")
        .replace("sticks - take(self)", "sticks");
    assert_mentions(&on(&endless, "solve", &[]).fails(), &["no play ever ends it"]);
}

#[test]
fn a_goal_above_100_is_not_missed() {
    let rules = "(role a) (init (at 0)) (s 0 1) (s 1 2) (legal a go) (legal a stop)
        (<= (next (at ?y)) (does a go) (true (at ?x)) (s ?x ?y)) (<= (next done) (does a stop))
        (<= terminal (or (true done) (true (at 2))))
        (<= (goal a 100) (true done)) (<= (goal a 150) (true (at 2)))";
    let by_variable =
        "(prize (for 2 150)) (<= (next (won ?n)) (does a go) (true (at 1)) (prize (for 2 ?n)))
        (<= (goal a ?n) (true (won ?n)))";
    for rules in [rules, &rules.replace("(<= (goal a 150) (true (at 2)))", by_variable)] {
        let solution =
            Folder::new().write("a.kif", rules).agon(&["solve", "a.kif", "--json"]).json();
        assert_eq!(solution, json!({"scores": [150], "plan": ["go", "go"]}));
    }
}
