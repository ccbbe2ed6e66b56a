//! A course's final.

use serde_json::json;

use super::{course, run, submit};
use crate::class::says;

#[test]
fn a_final_is_seeded_from_an_assignment_or_the_term_and_changes_no_grade() {
    let folder = course("works = 10\n[assignments.week1]\n[assignments.final]\nweight = 0\n");
    for (student, early, late) in [("5001", 5, 1), ("5002", 3, 2), ("5004", 1, 4)] {
        submit(&folder, "week1", student, &says(early), "2020-01-01 12:00");
        submit(&folder, "final", student, &says(late), "2020-01-02 12:00");
    }
    let before = run(&folder, "--json").json();
    let settings = folder.read("ai/course.toml");
    let with = |more: &str| {
        folder.write("ai/course.toml", format!("{settings}format = 'knockout'\n{more}"));
        run(&folder, "--json")
    };
    let own = with("").json();
    assert_eq!(own["term"], before["term"]);
    let seeding = json!(["Grace Hopper", "Enigma", "Ada Lovelace"]);
    assert_eq!(own["knockouts"]["final"]["seeding"], seeding);
    for source in ["week1", "term"] {
        let bracket = &with(&format!("seeded_from = '{source}'\ntop = 2")).json()["knockouts"];
        assert_eq!(bracket["final"]["seeding"], json!(["Ada Lovelace", "Enigma"]));
        assert_eq!(bracket["final"]["champion"], "Enigma");
    }
    let page = folder.read("ai/results/final/site/knockout/index.html");
    assert!(page.contains("\"Final\"") && !page.contains("Lovelace"));
    assert!(with("seeded_from = 'weak1'").fails().contains("did you mean `week1`?"));
}
