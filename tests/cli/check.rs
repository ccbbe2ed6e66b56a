//! `agon check`, on copies of the bundled games with one fault put in, and on bots.

use serde_json::{Value, json};

use crate::support::{Folder, agon, assert_mentions};

/// A check of a bundled game in which `right` has become `wrong`.
struct Seeded {
    folder: Folder,
    file: &'static str,
    rules: String,
    report: Value,
}

impl Seeded {
    #[track_caller]
    fn new(game: &str, right: &str, wrong: &str, options: &[&str]) -> Seeded {
        let (file, rules) = agon_games::find(game).unwrap();
        assert_eq!(rules.matches(right).count(), 1, "`{right}` in {file}");
        let (folder, rules) = (Folder::new(), rules.replace(right, wrong));
        let is_given =
            |usual: &str| options.iter().any(|o| o.split('=').next() == usual.split('=').next());
        let usual = ["--matches=300", "--max-states=6000"].into_iter().filter(|o| !is_given(o));
        let args = [&["check", file, "--json"], &Vec::from_iter(usual)[..], options].concat();
        let run = folder.write(file, &rules).agon(&args);
        let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
        run.exits(if report["passed"] == true { 0 } else { 1 });
        Seeded { folder, file, rules, report }
    }

    /// The finding whose message has `words`.
    #[track_caller]
    fn finding(&self, severity: &str, words: &str) -> &Value {
        let mut findings = self.report["findings"].as_array().unwrap().iter();
        let found = findings.find(|finding| finding["message"].as_str().unwrap().contains(words));
        let found = found.unwrap_or_else(|| panic!("no `{words}` in {:#}", self.report));
        assert_eq!(found["severity"], severity, "{found:#}");
        found
    }

    /// A fault, whose replay verifies and has at most `steps` steps.
    #[track_caller]
    fn fault(&self, words: &str, steps: usize) -> &Value {
        let fault = self.finding("error", words);
        let replay = self.folder.path(fault["replay"].as_str().unwrap());
        let record = agon_runner::replays::read(&replay).unwrap().1.record;
        assert!(record.steps as usize <= steps, "{} steps: {fault:#}", record.steps);
        fault
    }

    /// The lines of the rules that a finding points at.
    fn lines(&self, finding: &Value) -> String {
        let places =
            finding["places"].as_array().unwrap().iter().filter(|place| place["file"] == self.file);
        let line =
            |place: &Value| self.rules.lines().nth(place["line"].as_u64().unwrap() as usize - 1);
        places.filter_map(line).collect::<Vec<_>>().join("\n")
    }

    /// The error that walking along the finding's path ends in.
    #[track_caller]
    fn walk_fails(&self, finding: &Value) -> String {
        let mut args = vec!["walk", self.file, "--seed", finding["seed"].as_str().unwrap_or("0")];
        args.extend(finding["path"].as_array().unwrap().iter().map(|step| step.as_str().unwrap()));
        self.folder.agon(&args).fails()
    }
}

#[test]
fn it_says_whether_it_was_exhaustive_and_who_has_the_advantage() {
    let text = agon(&["check", "tictactoe", "--matches", "500"]).ok();
    assert_mentions(&text, &["Exhaustive: all 5,478 states", "x has an advantage", "No faults."]);
    let text = agon(&["check", "snake", "--matches", "500", "--max-states", "5000"]).ok();
    assert_mentions(&text, &["Not exhaustive: 500 random matches", "no seat has a measurable"]);
}

#[test]
fn it_finds_the_slides_own_tail_clash() {
    let seeded = Seeded::new("snake", " or p = getTail(self) then", " then", &[]);
    // The shortest way is to turn back twice: once into the neck, and then into the tail.
    let clash = seeded.fault("clash", 3);
    assert_mentions(&seeded.lines(clash), &["cell(s, i) := undef", "cell(s, i) := cell(s, i - 1)"]);
    assert_mentions(&seeded.walk_fails(clash), &["clash", "step 4"]);
}

#[test]
fn a_broken_invariant_comes_with_a_shortest_path() {
    let invariant = "invariant not hasLine(o), \"o never wins\"\n  terminal =";
    let seeded = Seeded::new("tictactoe", "terminal =", invariant, &[]);
    let broken = seeded.fault("o never wins", 6);
    assert_eq!(broken["path"].as_array().unwrap().len(), 6);
    assert_mentions(&seeded.walk_fails(broken), &["o never wins"]);
}

#[test]
fn a_run_time_error_deep_in_random_play_is_shortened() {
    let seeded = Seeded::new("connect4", "filled(x) < rows", "filled(x) <= rows", &[]);
    assert_eq!(seeded.report["exhaustive"], false);
    assert_mentions(&seeded.walk_fails(seeded.fault("7", 6)), &["step 7"]);
}

#[test]
fn a_fault_that_random_players_never_live_to_see_is_found() {
    let invariant = "invariant all s in Seat : count(trail(s)) < 40, \"too long\"\n  terminal =";
    let seeded = Seeded::new("tron", "terminal =", invariant, &[]);
    assert_mentions(&seeded.walk_fails(seeded.fault("too long", 39)), &["step 39"]);
}

#[test]
fn a_fault_that_takes_a_high_score_is_found() {
    let options = ["--set=target=9", "--matches=600"];
    let seeded = Seeded::new("snake", "terminal = fullGrown or", "terminal =", &options);
    seeded.fault("10 is outside", 1500);
}

#[test]
fn a_seat_without_a_move_is_a_fault() {
    let seeded = Seeded::new("tictactoe", "terminal = free = {} or", "terminal =", &[]);
    assert_eq!(
        seeded.fault("o must move but has no legal move", 9)["path"].as_array().unwrap().len(),
        9
    );
}

#[test]
fn a_fault_that_needs_a_forfeit_is_found() {
    let seeded = Seeded::new("snake", "then cut(self, 0)", "then cut(self, 0), shrink(self)", &[]);
    assert!(seeded.fault("", 3)["path"].is_null());
}

#[test]
fn a_guess_must_keep_the_view_and_let_the_game_go_on() {
    let right = "if card(next(viewer)) = undef then dealTo(next(viewer)) end";
    let seeded = |wrong| Seeded::new("leduc", right, wrong, &["--set=hands=2", "--matches=20"]);
    seeded("dealTo(viewer)").fault("changes what its viewer can see", 0);
    seeded("skip").fault("undef", 4);

    let (folder, rules) = (Folder::new(), agon_games::find("leduc").unwrap().1);
    let rules = rules.replace(right, "").replace("guess for viewer", "action unused := seq skip");
    let run =
        folder.write("a.asm", rules).agon(&["check", "a.asm", "--matches=1", "--max-states=9"]);
    assert_mentions(&run.ok(), &["warning: bots cannot look ahead"]);
}

#[test]
fn a_secret_that_no_guess_fills_in_is_a_warning() {
    let check = |guess: &str| {
        let rules = format!(
            "module Coin use Simultaneous seats 2
               hidden dynamic coin : Bool dynamic over : Bool = false
               action toss := choose side in Bool do coin := side end
               init toss end guess for viewer {guess} end
               controlled call : Seat -> Bool agent for each Seat over := true end
               terminal = over score(s) = 0
             end"
        );
        Folder::new().write("a.asm", rules).agon(&["check", "a.asm", "--matches=9"]).ok()
    };
    assert_mentions(&check("skip"), &["warning: `guess` never fills in `coin`"]);
    assert!(!check("toss").contains("warning"));
}

#[test]
fn a_schedule_that_starves_an_agent_is_a_fault() {
    let seeded = Seeded::new("tron", "use Simultaneous,", "acting = {min(Agent)} use", &[]);
    seeded.fault("starves orange", 20);
}

#[test]
fn an_agent_that_waits_for_ever_is_a_fault_and_one_that_waits_long_is_a_warning() {
    let check = |turns: &str| {
        let schedule = format!("acting = {{if {turns} then red else yellow end}}");
        let rules = format!(
            "module Queue seats yellow, red dynamic steps : 0..400 = 0
               controlled pass : Seat -> Bool
               agent for each Seat steps := steps + 1 end
               {schedule} terminal = steps = 400 score(s) = 0
             end"
        );
        Folder::new().write("queue.asm", rules).agon(&["check", "queue.asm", "--matches=8"])
    };
    let text = check("steps = 0").exits(1).stdout;
    assert_mentions(&text, &["error: the schedule starves red", "never steps again", "agon watch"]);
    assert_mentions(&check("steps mod 150 = 0").ok(), &["warning: the schedule starves red"]);
}

#[test]
fn a_game_that_cannot_end_is_a_fault_and_one_that_need_not_is_a_warning() {
    let seeded =
        Seeded::new("river_asm", "eaten or across = things", "false", &["--max-steps=500"]);
    seeded.fault("does not end", 20);
    let right = "fullGrown or count(setOfSnakes) <= 1 or turns(current) = rounds";
    let seeded = Seeded::new(
        "snake",
        right,
        "false",
        &["--max-steps=400", "--set=width=200", "--set=height=200"],
    );
    seeded.finding("error", "does not end");
    let report = agon(&["check", "river_asm", "--json", "--matches=50"]).json();
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert_eq!(report["findings"][0]["path"], json!(["goat", "goat"]));
}

#[test]
fn a_rule_that_never_fires_is_named() {
    let wrong = "filled(x) := c.y,\n if c.y > rows + x then winner := next(self) end,";
    let seeded = Seeded::new("connect4", "filled(x) := c.y,", wrong, &[]);
    assert_mentions(
        &seeded.lines(seeded.finding("warning", "never fired")),
        &["winner := next(self)"],
    );
    assert_eq!(seeded.report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(seeded.report["passed"], true);
}

#[test]
fn a_fault_that_few_seeds_meet_still_has_its_path() {
    let rules = "module Rare
      seats player
      dynamic drawn : 0..5000 = 0
      dynamic hits : 0..1 = 0
      controlled pass : Seat -> Bool
      legal(s, p) = p
      agent for each Seat
        choose n in 1..5000 do if n = 4321 then hits := hits + 1 else drawn := 1 end end
      end
      terminal = drawn > 0
      score(s) = hits
    end";
    let folder = Folder::new();
    let text =
        folder.write("rare.asm", rules).agon(&["check", "rare.asm", "--matches=5"]).exits(1).stdout;
    assert_mentions(&text, &["agon walk rare.asm 'true @4320' 'true @4320'"]);
    assert_mentions(
        &folder.agon(&["walk", "rare.asm", "true @4320", "true @4320"]).fails(),
        &["step 2"],
    );
}

#[test]
fn gdl_faults_come_with_a_path() {
    let wrong = "(<= (legal farmer (carry ?cargo)) (true (boat left))";
    let rules = agon_games::find("river").unwrap().1;
    let right = &rules
        [rules.find("(legal farmer row)").unwrap()..rules.find("(carry ?cargo))").unwrap() + 15];
    let stuck = Seeded::new("river", right, wrong, &[]);
    assert_eq!(stuck.fault("legal move", 1)["path"], json!(["(carry goat)"]));

    for wrong in ["", "(goal farmer 0)"] {
        let seeded = Seeded::new("river", "(<= (goal farmer 0) waiting)", wrong, &[]);
        assert_mentions(&seeded.walk_fails(seeded.fault("goal", 7)), &["goal"]);
    }
    let text = agon(&["check", "river", "--matches=50"]).ok();
    assert_mentions(
        &text,
        &["warning: the game can go on for ever", "walk river '(carry goat)' '(carry goat)'"],
    );
}

fn check_bot(source: &str) -> (Folder, Value) {
    let folder = Folder::new();
    let run = folder.write("mine.lua", source).agon(&[
        "check",
        "snake",
        "mine.lua",
        "--set=rounds=30",
        "--json",
    ]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    run.exits(if report["passed"] == true { 0 } else { 1 });
    (folder, report["bots"][0].clone())
}

#[test]
fn a_sound_bot_passes() {
    let (_, bot) = check_bot("function decide(game) if game.step > 7 then return 'east' end end");
    assert_eq!(
        (&bot["passed"], &bot["matches"], &bot["replay"]),
        (&json!(true), &json!(6), &Value::Null)
    );
}

#[test]
fn marks_that_cannot_be_drawn_are_a_warning() {
    let drawing = |kind: &str| {
        let mark = format!("game.draw('{kind}', {{ at = game.vitaminPos }})");
        check_bot(&format!("function decide(game) {mark} return 'east' end")).1
    };
    assert_eq!(drawing("disc")["warnings"], json!([]));
    let bot = drawing("circle");
    assert_eq!(bot["passed"], true);
    assert_mentions(bot["warnings"][0].as_str().unwrap(), &["cannot draw `circle`"]);
    assert_mentions(bot["warnings"][0].as_str().unwrap(), &["there are disc, ball"]);
    assert_mentions(drawing("camera")["warnings"][0].as_str().unwrap(), &["only the rules can"]);
}

#[test]
fn a_bots_faults_are_grouped_by_line() {
    let (folder, bot) = check_bot("function decide(game)\n  game.direction = 'up'\nend");
    let faults = bot["faults"].as_array().unwrap();
    assert_eq!(
        (faults.len(), &faults[0]["kind"], &faults[0]["count"]),
        (1, &json!("illegal"), &json!(18))
    );
    assert_mentions(faults[0]["message"].as_str().unwrap(), &["mine.lua:2"]);
    assert_eq!(bot["forfeits"], 6);
    folder.agon(&["replay", bot["replay"].as_str().unwrap()]).ok();

    let (_, bot) = check_bot("function decide(game");
    assert_eq!((&bot["faults"][0]["kind"], &bot["matches"]), (&json!("load"), &json!(1)));
}

#[test]
fn a_bot_that_never_moves_does_not_pass() {
    let (folder, bot) = check_bot("function decide(game) direction = 'east' end");
    assert_eq!((&bot["never_moves"], &bot["passed"]), (&json!(true), &json!(false)));
    let run = folder
        .agon(&["check", "snake", "missing.lua", "mine.lua", "random", "--set=rounds=9"])
        .exits(1);
    assert_mentions(&run.stdout, &["must assign `game.direction`", "random passes"]);
    assert_mentions(&run.stderr, &["missing.lua", "2 bots did not pass"]);
}

#[test]
fn a_guess_that_fills_in_only_some_locations_is_a_warning() {
    let check = |guessed: u32| {
        let rules = format!(
            "module Coins seats 1 hidden dynamic coin : 1..3 -> Bool dynamic n : 0..9 = 0
               toss(last) := forall i in 1..last do choose b in Bool do coin(i) := b end end
               init toss(3) end guess for viewer toss({guessed}) end
               controlled wait : Seat -> Bool agent for each Seat n := n + 1 end
               terminal = n = 9 score(s) = 0
             end"
        );
        Folder::new().write("a.asm", rules).agon(&["check", "a.asm", "--matches=9"]).ok()
    };
    assert_mentions(&check(2), &["warning: `guess` fills in only a part of `coin`"]);
    assert!(!check(3).contains("warning"));
}

#[test]
fn a_secret_in_a_private_function_is_a_fault_that_no_bot_can_use() {
    let rules = "module Guess
          seats 1
          dynamic secret : 1..100 = 1
          public dynamic said : 1..100
          init choose n in 1..100 do secret := n end end
          controlled say : Seat -> 1..100
          agent for each Seat said := say(self) end
          terminal = said != undef
          score(s) = if said = secret then 100 else 0 end
        end";
    let peek = "function decide(game)
          for _, m in ipairs(game.legal()) do if game.after(m).score() > 0 then return m end end
        end";
    let folder = Folder::new();
    folder.write("guess.asm", rules).write("peek.lua", peek);
    let cure = ["would learn `secret`", "write `hidden`"];
    assert_mentions(&folder.agon(&["check", "guess.asm", "--matches=20"]).exits(1).stdout, &cure);
    for bot in ["peek.lua", "mcts"] {
        let refusal = folder.agon(&["play", "guess.asm", bot, "--replay", "void.replay"]).fails();
        assert_mentions(&refusal, &cure);
        let record = agon_runner::replays::read(&folder.path("void.replay")).unwrap().1.record;
        assert!(record.rules_failed() && record.seats[0].faults.is_empty(), "{record:?}");
    }
    let refusal = folder.agon(&["tournament", "guess.asm", "peek.lua", "--out", "out"]).fails();
    assert_mentions(&refusal, &cure);
    assert!(!folder.path("out").exists());
    folder.write("blind.lua", "function decide(game) return game.randomMove() end");
    let class = ["tournament", "guess.asm", "blind.lua", "random", "--rounds=2", "--out=out"];
    assert_mentions(&folder.agon(&class).fails(), &cure);
    folder.agon(&[&class[..], &["--works=1"]].concat()).ok();
    assert_mentions(&folder.agon(&["compare", "guess.asm", "peek.lua", "random"]).fails(), &cure);
    // A match without look-ahead is played and opens again, like one that was recorded earlier.
    folder.agon(&["play", "guess.asm", "random", "--replay", "fair.replay"]).ok();
    folder.agon(&["replay", "fair.replay"]).ok();
}
