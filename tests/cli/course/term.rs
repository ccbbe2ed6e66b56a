//! One term, with all that it brings.

use serde_json::json;

use super::*;
use crate::class::files_in;
use crate::support::assert_mentions;

const ASSIGNMENTS: &str = "
works = 100
[assignments.week1]
sources = ['week1.zip']
works = 20
beats = { random = 80 }
needed = 100
[assignments.week2]
deadline = '2020-01-15 12:00'
[assignments.week3]
weight = 2
";

/// A bot that is long enough to be somebody's own work.
const ORIGINAL: &str = "
local function worth(number, round)
  local total, seen = 0, {}
  for step = 1, number * 3 do
    local key = (step * step + round) % 7
    if not seen[key] then seen[key] = step total = total + key * number end
    while total > 100 do total = total - #seen - 1 end
  end
  return total + number * 1000
end
function decide(game)
  local best, record = 1, -1
  for number = 1, 4 do
    local value = worth(number, best) - worth(number - 1, record) // 10
    if value >= record + 0.5 then best, record = number, value end
  end
  return string.format('(say %d)', best)
end";

/// The grading seed in a student's receipt.
fn seed<'a>(report: &'a Value, id: &str) -> &'a str {
    let command = &row(&report["grades"], id)["receipt"]["repetition"]["command"];
    command.as_str().unwrap().rsplit(' ').next().unwrap()
}

#[test]
fn a_term_from_the_first_download_to_the_last_grade() {
    let folder = course(ASSIGNMENTS);
    let week1 = the_first_week_is_graded_released_and_regraded(&folder);
    a_dispute_is_repeated_from_the_feedback_alone(&folder, &week1);

    // The second week is on the server. Ada is late with an extension, and Grace without.
    submit(&folder, "week2", "5001", &says(5), "2020-01-16 09:00");
    submit(&folder, "week2", "5003", &says(4), "2020-01-15 12:00");
    submit(&folder, "week2", "5004", &says(3), "2020-01-15 12:01");
    submit(&folder, "week2", "5005", &says(2), "2020-01-20 12:00");
    run(&folder, "week2 --student 5001 --extend 2020-01-16 --reason Ill").ok();
    run(&folder, "week2 --student 5005 --waive --reason Flood").ok();
    run(&folder, "week2 --student 5002 --grade 30 --reason Absent").ok();
    let week2 = report(&folder, "week2 --release");
    let ids = ["5001", "5002", "5003", "5004", "5005"];
    assert_eq!(ids.map(|id| score(&week2["grades"], id)), [100.0, 30.0, 100.0, 50.0, 100.0]);
    assert_mentions(
        &folder.read("ai/results/week2/grades/canvas.csv"),
        &[",5002,,30", ",5003,,100"],
    );
    let feedback = folder.read("ai/results/week2/feedback/edsger-dijkstra/index.html");
    assert_mentions(&feedback, &["the penalty is waived: Flood", "2020-01-20 12:00:00+00:00"]);

    // In the third, Edsger disguises Grace's bot. That is listed, and costs neither of them a point.
    let renamed = ORIGINAL.replace("worth", "rate").replace("total", "sum").replace("seen", "met");
    submit(&folder, "week3", "5004", ORIGINAL, "2020-02-01 12:00");
    submit(&folder, "week3", "5005", &renamed.replace('\n', " -- mine\n\n\t"), "2020-02-01 13:00");
    let all = run(&folder, "--json").json();
    let similar: Value =
        serde_json::from_str(&folder.read("ai/results/week3/data/similar.json")).unwrap();
    assert_eq!(similar[0]["bots"], json!(["Edsger Dijkstra", "Grace Hopper"]));
    assert_eq!(score(&all["assignments"][2]["grades"], "5005"), 100.0);
    for (id, later_weeks) in [("5001", 100.0), ("5002", 30.0), ("5004", 50.0 + 2.0 * 100.0)] {
        let expected = (score(&week1["grades"], id) + later_weeks) / 4.0;
        assert!((score(&all["term"], id) - expected).abs() < 0.006, "{id}: {}", all["term"]);
    }
    let upload = format!("Grace Hopper,5004,,{}", score(&all["term"], "5004"));
    assert_mentions(&folder.read("ai/results/term/grades/canvas.csv"), &[&upload]);

    let aliases = folder.read("ai/aliases.csv");
    let alias = aliases.lines().find_map(|line| line.strip_prefix("5004,")).unwrap();
    for name in ["week1", "week2", "week3", "term"] {
        let site = files_in(&folder, &format!("ai/results/{name}/site"));
        assert_mentions(&site["index.html"], &[alias]);
        let has_a_name =
            |text: &String| ["Grace Hopper", "hoppergrace"].iter().any(|it| text.contains(it));
        assert!(!site.values().any(has_a_name), "{name}");
    }

    // The last lecture has a knockout of the second week's bots, which changes no grade.
    let settings = folder.read("ai/course.toml");
    let knockout = "[assignments.week2]\nelimination = 'single'\nseeded_from = 'term'\n";
    folder.write("ai/course.toml", settings.replace("[assignments.week2]\n", knockout));
    let last = run(&folder, "--json").json();
    assert_eq!(last["knockouts"]["week2"]["champion"], "Ada Lovelace");
    assert_eq!((&last["term"], &last["assignments"][1]["pending"]), (&all["term"], &json!([])));
    assert!(folder.path("ai/results/week2/site/knockout/index.html").is_file());
}

fn the_first_week_is_graded_released_and_regraded(folder: &Folder) -> Value {
    let first =
        [("lovelaceada_5001_11", 2), ("clarkejoan_5003_12", 5), ("hoppergrace_LATE_5004_13", 5)];
    folder.write("ai/week1.zip", canvas(&first));
    let provisional = report(folder, "week1");
    let grades = &provisional["grades"];
    assert_eq!(score(grades, "5002"), score(grades, "5003"));
    assert!((score(grades, "5004") - score(grades, "5003") / 2.0).abs() < 0.011);
    assert!(score(grades, "5005") == 0.0 && score(grades, "5001") < score(grades, "5003"));
    let before_release = files_in(folder, "ai/results/week1");

    let released = report(folder, "week1 --release");
    assert_eq!(released["played_now"], 0);
    let disclosed = seed(&released, "5001");
    let is_output = |name: &&String| !name.ends_with(".sqlite");
    assert!(
        before_release
            .keys()
            .filter(is_output)
            .all(|name| !before_release[name].contains(disclosed))
    );

    // Ada sends a better bot, and Edsger sends files that were graded already.
    let frozen = files_in(folder, "ai/results/week1/feedback");
    folder.write(
        "ai/week1.zip",
        canvas(&[("lovelaceada_5001_21", 4), ("dijkstraedsger_5005_22", 5)]),
    );
    let said = run(folder, "week1").ok();
    assert_mentions(&said, &["pending", "other files count now", "work was handed in"]);
    let pending = report(folder, "week1");
    assert_eq!(
        (&pending["grades"], pending["pending"].as_array().unwrap().len()),
        (&released["grades"], 2)
    );
    assert!(files_in(folder, "ai/results/week1/feedback") == frozen);

    let partly = report(folder, "week1 --release --student 5001");
    assert_eq!(json!(score(&partly["grades"], "5001")), row(&pending["pending"], "5001")["to"]);
    assert!(score(&partly["grades"], "5001") > score(grades, "5001"));
    assert_eq!(score(&partly["grades"], "5005"), 0.0);
    let last = report(folder, "week1 --release");
    assert_eq!(last["pending"], json!([]));
    assert_eq!(score(&last["grades"], "5005"), score(grades, "5003"));
    assert_eq!(row(&last["grades"], "5003"), row(&released["grades"], "5003"));
    assert!(seed(&last, "5001") != disclosed && seed(&last, "5005") == disclosed);
    last
}

fn a_dispute_is_repeated_from_the_feedback_alone(folder: &Folder, week1: &Value) {
    // Ada was graded on a fresh seed, and the team on the first.
    for (id, name) in [("5001", "ada-lovelace"), ("5003", "enigma")] {
        let (home, grade) = (Folder::new(), row(&week1["grades"], id));
        for (file, text) in files_in(folder, &format!("ai/results/week1/feedback/{name}")) {
            home.write(&file, text);
        }
        let page = home.read("index.html").replace("&#x2f;", "/");
        assert_mentions(&page, &[grade["receipt"]["hash"].as_str().unwrap()]);
        let command = page.split_once("id=\"repeat\">agon ").unwrap().1.split_once('<').unwrap().0;
        let again = home.agon(&crate::bots::words(&format!("{command} --json"))).json();
        assert_eq!((&again["score"], &again["parts"]), (&grade["score"], &grade["parts"]));
    }
}
