//! Grades that follow skill, and depend on a student's own files alone.

use agon_core::{Limits, Seed};
use agon_course::grades::{BotGrader, GradingOptions, Rubric};
use agon_runner::play::Setup;
use agon_runner::rules_source::RulesSource;
use agon_tournament::ladder::grading_seed;
use agon_tournament::{Results, Store};

use super::*;
use crate::bots::{DICE, words};
use crate::support::assert_mentions;

/// A run on the usual rubric. The low fuel keeps `mcts` quick, and it still finds the best number.
fn run(folder: &Folder, arguments: &str) -> Run {
    folder.agon(&words(&format!("tournament higher.kif {arguments} --fuel 20000 --rounds 2")))
}

fn grades(folder: &Folder, out: &str) -> BTreeMap<String, f64> {
    let all: Vec<Value> =
        serde_json::from_str(&folder.read(&format!("{out}/grades/grades.json"))).unwrap();
    let entry = |it: &Value| (it["bot"].as_str().unwrap().into(), it["score"].as_f64().unwrap());
    all.iter().map(entry).collect()
}

fn class() -> Folder {
    classroom(&[("hw/ada.lua", &says(5)), ("hw/bob.lua", &says(1)), ("hw/cy.lua", &says(5))])
}

#[test]
fn usual_grades_follow_skill_and_neither_names_nor_the_class_nor_the_options() {
    let folder = class();
    run(folder.write("hw/dice.lua", DICE), "hw --seed 1 --out all").ok();
    let all = grades(&folder, "all");
    assert!(all["ada"] > 90.0 && all["bob"] == 10.0 && all["dice"] <= 20.0, "{all:?}");
    assert_eq!(all["ada"], all["cy"]);
    let rubric = "works,beats random,beats mcts,";
    assert_mentions(&folder.read("all/grades/grades.csv"), &[rubric]);

    let again = run(folder.write("hw/zed.lua", says(5)), "hw --out all").exits(0);
    assert!(!again.stderr.contains("grading matches played"), "{}", again.stderr);
    run(&folder, "hw/zed.lua --seed 1 --jobs 1 --out alone").ok();
    assert_eq!(grades(&folder, "alone")["zed"], all["ada"]);
}

#[test]
fn a_bot_alone_gets_the_grade_that_a_tournament_gives_it() {
    let folder = classroom(&[("ada.lua", &says(4)), ("rival.lua", &says(3))]);
    run(&folder, "ada.lua --against rival.lua --against random --seed 9 --out out").ok();

    let path = |name| folder.path(name).to_str().unwrap().to_owned();
    let load = |name: &str| agon_runner::bots::load(name, "higher").unwrap();
    let rules = RulesSource::locate(&path("higher.kif"), &[]).unwrap();
    let (rubric, against) = (Rubric::default(), [load(&path("rival.lua")), load("random")]);
    let options = GradingOptions {
        positions: Default::default(),
        game: rules.compile().unwrap(),
        setup: Setup::in_process(Limits { fuel: 20_000, ..Limits::DEFAULT }),
        ladder: rubric.ladder(&rules, &against).unwrap(),
        rubric,
        opening: None,
        seed: grading_seed(Seed(9), 0),
    };
    let store = Store::without_plan(&folder.path("alone.sqlite")).unwrap();
    let grade = BotGrader::new(options).unwrap().grade(&load(&path("ada.lua")), &store, 1, |_| ());
    let score = grade.unwrap().score;
    assert!(score > 50.0 && score == grades(&folder, "out")["ada"], "{score}");
}

#[test]
fn shards_merge_to_the_grades_of_one_run() {
    let folder = class();
    let shard = |shard| run(&folder, &format!("hw --seed 3 --shard {shard} --out out")).ok();
    shard("1/2");
    assert_mentions(&folder.agon(&["merge", "out"]).fails(), &["--shard 2/2 to"]);
    shard("2/2");
    folder.agon(&["merge", "out"]).ok();
    run(&folder, "hw --seed 3 --out whole").ok();
    assert_eq!(folder.read("out/grades/grades.json"), folder.read("whole/grades/grades.json"));
}

#[test]
fn a_good_bot_with_a_late_bug_stays_above_a_bad_one() {
    let late = "function decide(game) game.move = '(say 5)'; error('too late') end";
    let folder = classroom(&[("hw/late.lua", &late), ("hw/poor.lua", &says(3))]);
    run(&folder, "hw --strikes 1 --seed 1 --out out").ok();
    let grades = grades(&folder, "out");
    assert!(grades["late"] > 80.0 && grades["poor"] <= 20.0, "{grades:?}");
}

#[test]
fn a_late_bug_costs_less_than_the_match_where_the_rules_punish_a_forfeit() {
    let late = "function decide(game)
      if game.size(game.me) >= 6 then error('too long') end
      local head, food, shortest = game.getHead(game.me), game.vitaminPos, 99
      for _, way in ipairs(game.legal()) do
        local p = game.newPosition(head, way)
        local distance = math.abs(p.x - food.x) + math.abs(p.y - food.y)
        if game.insideLimits(p) and game.isFreeOfSnakes(p) and distance < shortest then
          shortest, game.direction = distance, way
        end
      end
    end";
    let circle = "local ways, turn = {'north', 'east', 'south', 'west'}, 0
                  function decide(game) turn = turn % 4 + 1 return ways[turn] end";
    let wall = "function decide(game) return 'north' end";
    let folder = classroom(&[
        ("hw/late.lua", &late),
        ("hw/circle.lua", &circle),
        ("hw/wall.lua", &wall),
        ("calm.lua", &crate::bots::CAUTIOUS),
    ]);
    let board = "--seats 2 --set width=8 --set height=8 --set rounds=30";
    let line =
        format!("tournament snake hw --against calm.lua {board} --rounds 1 --seed 1 --out out");
    folder.agon(&words(&line)).ok();
    let grades = grades(&folder, "out");
    assert!(grades["late"] > grades["circle"] + 10.0 && grades["wall"] <= 20.0, "{grades:?}");
}

#[test]
fn feedback_shows_no_grading_deal_and_nothing_that_a_bot_says_in_one() {
    // It faults now and then: in some of its many grading matches, but in none of the others.
    let spy = "function decide(game)\n game.move = '(say 5)'\n\
               if math.random(20) == 1 then error('the ' .. 'deal') end\nend";
    let folder = classroom(&[("hw/spy.lua", &spy), ("hw/twin.lua", &spy)]);
    let command = "tournament higher.kif hw --beats random=9 --needed 100 --rounds 1 --seed 1";
    folder.agon(&words(&format!("{command} --out out"))).ok();
    let page = folder.read("out/feedback/twin/index.html");
    assert_mentions(&page, &["None in its 2 matches", "only in the grading matches", "line 3"]);
    assert!(!page.contains("the deal") && !page.contains("spy.lua"), "{page}");
    let results = Results::open(&folder.path("out")).unwrap();
    let ladder = results.plan().ladder.as_ref().unwrap();
    assert_eq!(ladder.seed, grading_seed(results.plan().seed, 0));
}

#[test]
fn a_rerun_keeps_the_rubric_the_limits_and_the_references_even_without_hidden_files() {
    let folder = classroom(&[
        ("hw/ada_LATE_101_901_bot.lua", &says(5)),
        ("hw/bob_102_902_bot.lua", &says(1)),
        ("rival.lua", &says(3)),
    ]);
    let command =
        |more: &str| folder.agon(&words(&format!("tournament higher.kif hw {more} --out out")));
    command("--against rival.lua --works 5 --beats rival=5 --late-penalty 10 --fuel 9000").ok();
    let before = folder.read("out/grades/canvas.csv");
    assert_mentions(&before, &["101,,9\n", "102,,5\n"]);
    for hidden in files_in(&folder, "out").keys().filter(|name| name.starts_with('.')) {
        std::fs::remove_file(folder.path(format!("out/{hidden}"))).unwrap();
    }
    let rerun = command("--json");
    assert_mentions(&rerun.stderr, &["--against", "--fuel", "--late-penalty", "--beats"]);
    assert_eq!(rerun.json()["played_now"], 0);
    assert_eq!(folder.read("out/grades/canvas.csv"), before);

    command("--works 20").ok();
    assert_mentions(&folder.read("out/grades/canvas.csv"), &["101,,18\n", "102,,20\n"]);
    command("--works 20 --forget-settings").ok();
    assert_mentions(&folder.read("out/grades/canvas.csv"), &["101,,20\n"]);
    folder.write("out/settings.json", "{\"game\":");
    assert_mentions(&command("--json").fails(), &["settings.json is damaged"]);
}

#[test]
fn rank_points_separate_only_what_the_results_tell_apart() {
    let mostly = |number| {
        format!(
            "function decide(g) return math.random(9) > 1 and '(say {number})' or '(say 3)' end"
        )
    };
    let folder = classroom(&[
        ("hw/ada.lua", &mostly(5)),
        ("hw/bob.lua", &DICE),
        ("hw/cy.lua", &format!("{DICE} -- mine")),
        ("hw/dee.lua", &mostly(1)),
    ]);
    let command = |bots| format!("tournament higher.kif {bots} --rank 30 --seed 1 --out out");
    folder.agon(&words(&command("hw"))).ok();
    assert_eq!(Vec::from_iter(grades(&folder, "out").into_values()), [30.0, 15.0, 15.0, 0.0]);
    folder.agon(&words(&command("hw/ada.lua random"))).ok();
    assert_eq!(grades(&folder, "out")["ada"], 0.0);
}

#[test]
fn nobody_is_graded_against_a_reference_that_does_not_load() {
    let said = run(class().write("rival.lua", BROKEN), "hw --against rival.lua --out out").fails();
    assert_mentions(&said, &["`rival` does not load"]);
}

/// [`HIGHER`] for these roles, each of which scores what it says.
fn scoring(roles: &[&str]) -> String {
    let roles: String = roles.iter().map(|role| format!("(role {role})")).collect();
    format!(
        "{roles} (init open) (worth 1 0) (worth 2 25) (worth 3 50) (worth 4 75) (worth 5 100)
         (<= (legal ?r (say ?n)) (role ?r) (worth ?n ?points))
         (<= (next (said ?r ?n)) (does ?r (say ?n)))
         (<= terminal (not (true open)))
         (<= (goal ?r ?points) (true (said ?r ?n)) (worth ?n ?points))"
    )
}

#[test]
fn games_for_one_and_for_three_are_graded_and_their_figures_add_up() {
    let folder = class();
    for roles in [&["a", "b", "c"][..], &["a"]] {
        let out = format!("out{}", roles.len());
        let table =
            run(folder.write("higher.kif", scoring(roles)), &format!("hw --seed 1 --out {out}"))
                .ok();
        let grades = grades(&folder, &out);
        assert!(grades["ada"] > 90.0 && grades["bob"] == 10.0, "{grades:?}");
        assert_eq!(table.contains("Mean score"), roles.len() == 1, "{table}");
        let answer = folder.agon(&words("compare higher.kif hw/ada.lua random --json")).json();
        let results: u64 =
            ["wins", "ties", "losses"].iter().flat_map(|it| answer[it].as_u64()).sum();
        assert_eq!(answer["matches"], if roles.len() == 1 { 2 * results } else { results });
    }
    let page = folder.read("out1/feedback/ada/index.html");
    assert_mentions(&page, &["<b>100</b><span>mean score"]);
    assert!(!page.contains("matches won") && !folder.read("out1/site/index.html").contains("0%<"));
}

#[test]
fn the_next_bot_to_overtake_is_never_one_of_equal_rank() {
    // The first seat always wins, so each bot wins half of its matches.
    let rules = HIGHER.replace(
        "(<= (ahead ?r) (true (said ?r ?n)) (true (said ?other ?m)) (less ?m ?n))",
        "(<= (ahead a) (not (true open)))",
    );
    let folder = classroom(&[("hw/ada.lua", &DICE), ("hw/bob.lua", &DICE), ("higher.kif", &rules)]);
    let standings = tournament(&folder, &["hw"]).json();
    assert_eq!(standings["standings"][1]["rank"], 1);
    let page = folder.read("out/feedback/ada/index.html");
    assert!(page.contains("Its best win") && !page.contains("overtake"), "{page}");
}
