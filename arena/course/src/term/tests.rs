//! What a server asks of a course. Runs need workers, so the command's tests have those.

use std::fs;

use jiff::Timestamp;
use tempfile::TempDir;

use super::*;

const GAME: &str = "(role a) (init open) (legal a go) (<= terminal (not (true open))) (goal a 100)";
const CONFIG: &str = r#"
time_zone = "Europe/Berlin"
game = "game.kif"
works = 10
late_penalty = 50
[assignments.week1]
opens = 2027-01-04
deadline = "2027-01-11 12:00"
closes = "2027-01-12 12:00"
[assignments.week2]
beats = { random = 5 }
"#;
const ROSTER: &str =
    "name,id,team\nAda Lovelace,007,\nAlan Turing,2,Enigma\nJoan Clarke,3,Enigma\n";

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in [("game.kif", GAME), (CONFIG_FILE, CONFIG), (ROSTER_FILE, ROSTER)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn january(day_and_time: &str) -> Timestamp {
    parse_time(&format!("2027-01-{day_and_time} Europe/Berlin"), None).unwrap()
}

fn submit(course: &Course, student: &str, comment: &str, time: &str) -> Result<Version> {
    let bytes = format!("function decide(game) end -- {comment}").into_bytes();
    course.submit("week1", student, Upload::File { name: "bot.lua".into(), bytes }, january(time))
}

/// The id of the version that counts, and whether it is late.
fn counted(course: &Course, student: &str) -> Option<(i64, bool)> {
    let work = course.versions("week1", student).unwrap();
    work.counted().map(|version| (version.id, work.is_late(version)))
}

fn adjustment(student: &str, change: Change) -> Adjustment {
    Adjustment { student: student.to_owned(), change, reason: "A \"good\" one".to_owned() }
}

#[test]
fn the_last_version_that_a_team_sent_or_chose_counts() {
    let folder = folder();
    let course = Course::open(folder.path()).unwrap();
    let first = submit(&course, "2", "first", "11 12:00").unwrap();
    let second = submit(&course, "3", "second", "11 12:00:01").unwrap();
    assert_eq!((counted(&course, "2"), counted(&course, "007")), (Some((second.id, true)), None));

    let foreign = course.choose("007", first.id, january("11 13:00"));
    assert!(matches!(foreign, Err(CourseError::NoVersion)));
    course.choose("3", first.id, january("11 13:00")).unwrap();
    let notes = Upload::File { name: "notes.txt".into(), bytes: b"hello".into() };
    let refused = course.submit("week1", "2", notes, january("11 14:00"));
    assert!(matches!(refused, Err(CourseError::NotABot(_))));

    let course = Course::open(folder.path()).unwrap();
    assert_eq!(counted(&course, "2"), Some((first.id, false)));
    assert!(course.bot(&first).unwrap().unwrap().submission().files[0].1.ends_with(b"first"));
    let third = submit(&course, "2", "third", "11 15:00").unwrap();
    assert_eq!(counted(&course, "3"), Some((third.id, true)));
}

#[test]
fn an_extension_moves_the_deadline_and_the_close_until_it_is_removed() {
    let folder = folder();
    let course = Course::open(folder.path()).unwrap();
    assert!(matches!(submit(&course, "2", "", "03 23:59"), Err(CourseError::NotOpen(_))));
    submit(&course, "2", "", "04 00:00").unwrap();
    assert!(matches!(submit(&course, "2", "", "13 10:00"), Err(CourseError::Closed(_))));

    fs::write(folder.path().join(ADJUSTMENTS_FILE), "# Mine").unwrap();
    let extension = Change::Extension { assignment: "week1".into(), until: january("14 12:00") };
    course.adjust(&adjustment("Clarke, Joan", extension.clone())).unwrap();
    let version = submit(&course, "2", "", "13 10:00").unwrap();
    assert_eq!(counted(&course, "2"), Some((version.id, false)));
    assert!(matches!(submit(&course, "7", "", "13 10:00"), Err(CourseError::Closed(_))));

    assert_eq!(course.state().adjustments(), [adjustment("3", extension.clone())]);
    course.remove_adjustment(&adjustment("3", extension)).unwrap();
    assert_eq!(counted(&course, "2"), Some((version.id, true)));
    assert_eq!(fs::read_to_string(folder.path().join(ADJUSTMENTS_FILE)).unwrap().trim(), "# Mine");
}

#[test]
fn a_student_keeps_their_work_and_alias_when_the_roster_changes() {
    let folder = folder();
    let course = Course::open(folder.path()).unwrap();
    let alias = |id| course.state().entrant("week2", id).unwrap().alias.clone();
    let (version, before) = (submit(&course, "007", "", "05 10:00").unwrap(), alias("007"));
    assert!(!course.reload().unwrap());

    fs::write(folder.path().join(ROSTER_FILE), "name;id\nAda King;7\nAda Lovelace;8\n").unwrap();
    assert!(course.reload().unwrap());
    assert_eq!((counted(&course, "7"), alias("7")), (Some((version.id, false)), before));
    assert_eq!((counted(&course, "8"), course.state().student("2")), (None, None));

    fs::write(folder.path().join(ROSTER_FILE), "nmae,id\nAda,7\n").unwrap();
    assert!(course.reload().is_err() && course.reload().is_err());
    assert_eq!(course.state().student("7").unwrap().name, "Ada King");
}

#[test]
fn only_the_teacher_makes_somebody_who_joined_a_student_on_the_roster() {
    let folder = folder();
    let course = Course::open(folder.path()).unwrap();
    assert!(matches!(course.join("lovelace ADA", None), Err(CourseError::NameTaken)));
    assert!(matches!(course.join(" 12 ", None), Err(CourseError::BadName)));
    let grace = course.join("Grace Hopper", None).unwrap();
    let version = submit(&course, &grace.id, "", "05 10:00").unwrap();

    fs::write(folder.path().join(ROSTER_FILE), format!("{ROSTER}Grace Hopper,4,\n")).unwrap();
    course.reload().unwrap();
    assert_eq!(counted(&course, "4"), None);
    course.adjust(&adjustment(&grace.id, Change::SameAs { student: "4".into() })).unwrap();
    assert_eq!(counted(&course, "4"), Some((version.id, false)));
    assert_eq!(course.state().student(&grace.id).unwrap().id, "4");
}

#[test]
fn an_assignment_takes_the_settings_at_the_top_that_it_does_not_replace() {
    let course = Course::open(folder().path()).unwrap();
    let rubric = |name| {
        let state = course.state();
        let assignment = state.assignment(name).unwrap();
        (assignment.criteria.describe(), assignment.settings.rubric.late_penalty)
    };
    assert_eq!(rubric("week1"), ("out of 10: works 10".to_owned(), Some(50)));
    assert_eq!(rubric("week2"), ("out of 5: beats random 5".to_owned(), Some(50)));
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion_and_changes_nothing() {
    let in_config = [
        ("late_penalty", "late_penality", 5, "did you mean `late_penalty`?"),
        ("= 50", "= \"50%\"", 5, "a whole number from 0 to 100"),
        ("Berlin", "Berln", 2, "did you mean `Europe/Berlin`?"),
        ("time_zone", "# time_zone", 7, "needs a time zone"),
        ("\"game.kif\"", "\"snak\"", 3, "did you mean `snake`?"),
        ("\"game.kif\"", "“snake”", 3, "straight quotes"),
        ("\"2027-01-11 12:00\"", "\"11/01/2027\"", 8, "the year first"),
        ("works =", "works\u{a0}=", 4, "a no-break space"),
        ("01-12", "01-10", 9, "no earlier than `deadline`"),
        ("assignments.week2", "assignment.week2", 10, "did you mean `assignments`?"),
        ("week2", "term", 10, "another name"),
        ("week2", "\"../x\"", 10, "a short name"),
        ("random", "randon", 11, "did you mean `random`?"),
    ];
    let adjustments =
        "[[adjustment]]\nassignment = 'week1'\nstudent = 2\ngrade = 5\nreason = 'Why'";
    let in_adjustments = [
        ("week1", "wek1", 2, "did you mean `week1`?"),
        ("= 2", "= 'Alan Turng'", 3, "did you mean `Alan Turing`?"),
        ("= 5", "= -5", 4, "a number from 0"),
        ("grade", "grades", 4, "did you mean `grade`?"),
        ("reason", "# reason", 1, "`reason` is missing"),
        ("grade = 5", "grade = 5\nwaive = true", 1, "exactly one of"),
    ];
    let files =
        [(CONFIG_FILE, CONFIG, &in_config[..]), (ADJUSTMENTS_FILE, adjustments, &in_adjustments)];
    for (file, text, mistakes) in files {
        for (right, wrong, line, advice) in mistakes {
            let folder = folder();
            fs::write(folder.path().join(file), text.replace(right, wrong)).unwrap();
            let error = Course::open(folder.path()).err().expect(wrong).to_string();
            assert!(error.contains(&format!("{file}, line {line}: ")), "{wrong}: {error}");
            assert!(error.contains(advice), "{wrong}: {error}");
            assert!(
                !folder.path().join(RESULTS).exists() && !folder.path().join(ALIASES_FILE).exists()
            );
        }
    }
}

#[test]
fn a_backup_of_a_course_in_use_has_every_accepted_submission() {
    let (folder, place) = (folder(), TempDir::new().unwrap());
    let course = Course::open(folder.path()).unwrap();
    std::thread::scope(|threads| {
        for student in ["007", "2", "3"] {
            let course = &course;
            threads.spawn(move || submit(course, student, student, "05 10:00").unwrap());
        }
    });
    let copy = place.path().join("copy");
    course.backup(&copy).unwrap();
    for refused in [copy.clone(), folder.path().join("inside")] {
        assert!(matches!(course.backup(&refused), Err(CourseError::BackupPlace(_))));
    }
    let versions = |course: &Course| {
        let all = course.all_work("week1").unwrap().into_iter();
        Vec::from_iter(all.map(|work| (work.entrant, work.versions)))
    };
    assert_eq!(Vec::from_iter(versions(&course).iter().map(|(_, all)| all.len())), [1, 2]);
    assert_eq!(versions(&Course::open(&copy).unwrap()), versions(&course));
}

#[test]
fn a_store_that_is_damaged_emptied_or_newer_is_never_taken_for_a_new_one() {
    let folder = folder();
    let path = folder.path().join(RESULTS).join(STORE_FILE);
    let change = |sql| rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    let course = Course::open(folder.path()).unwrap();
    let version = submit(&course, "2", "", "05 10:00").unwrap();
    change("UPDATE files SET contents = x'00'");
    assert!(course.bot(&version).unwrap_err().to_string().contains("damaged"));
    drop(course);

    let refusal = || Course::open(folder.path()).err().unwrap().to_string();
    change("PRAGMA user_version = 2");
    assert!(refusal().contains("update Agon"));
    fs::write(&path, "").unwrap();
    assert!(refusal().contains("emptied"));
    fs::remove_file(&path).unwrap();
    fs::create_dir(path.with_file_name("week1")).unwrap();
    fs::write(path.with_file_name("week1/results.sqlite"), "").unwrap();
    assert!(refusal().contains("missing"));
}
