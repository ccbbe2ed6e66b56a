//! Reads a roster that a teacher typed, or that a learning platform exported.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agon_core::{closest, listed};

use super::student::{Student, id_key};
use crate::sheet::{self, SheetError};
use crate::spelling::{simplified, tidy};

#[derive(Debug, thiserror::Error)]
#[error("the roster {}: {cause}", path.display())]
pub struct RosterError {
    pub path: PathBuf,
    pub cause: RosterMistake,
}

#[derive(Debug, thiserror::Error)]
pub enum RosterMistake {
    #[error(transparent)]
    Sheet(#[from] SheetError),
    #[error("line {line} has the heading `{found}`; did you mean `{meant}`?")]
    MisspeltHeading { line: u64, found: String, meant: &'static str },
    #[error("it needs the headings `name` and `id`, but line {line} has {}", listed(found, 8))]
    NoHeadings { line: u64, found: Vec<String> },
    #[error("line {line} has the heading `{heading}` twice; remove one of these columns")]
    RepeatedHeading { line: u64, heading: String },
    #[error(
        "line {line} has more cells than there are headings; put a name with a comma in quotes"
    )]
    TooManyCells { line: u64 },
    #[error("a quote in line {line} is not closed on that line")]
    OpenQuote { line: u64 },
    #[error("line {line} has no name; write it, or remove the line")]
    NoName { line: u64 },
    #[error("line {line} has no id for {name}; write it, or remove the line")]
    NoId { line: u64, name: String },
    #[error(
        "line {line} has the id `{id}`, which a spreadsheet has changed; format the column as text, and enter the ids again"
    )]
    ChangedId { line: u64, id: String },
    #[error(
        "lines {first} and {line} both have the id `{id}`; give each student one line and an id of their own"
    )]
    RepeatedId { line: u64, first: u64, id: String },
}

// Simplified headings, the most telling first.
const NAME: &[&str] = &["name", "fullname", "student", "studentname", "vollstandigername"];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "vorname", "prenom", "nombre", "voornaam"];
const LAST_NAME: &[&str] = &[
    "lastname",
    "surname",
    "familyname",
    "nachname",
    "nomdefamille",
    "nom",
    "apellidos",
    "achternaam",
];
/// Canvas takes grades by `ID` and Blackboard by `Username`, so those come first.
const ID: &[&str] = &[
    "id",
    "canvasuserid",
    "userid",
    "username",
    "sid",
    "idnumber",
    "studentid",
    "studentnumber",
    "sisuserid",
    "sisid",
    "sisloginid",
    "loginid",
    "idnummer",
    "matrikelnummer",
    "numerodidentification",
    "numerodeid",
];
const EMAIL: &[&str] =
    &["email", "emailaddress", "emailadresse", "adressedecourriel", "direcciondecorreo"];
const TEAM: &[&str] = &["team", "teamname", "groupname"];

/// Where each fact stands in a row.
struct RosterColumns {
    /// The whole name, or its parts.
    name: Vec<usize>,
    ids: Vec<usize>,
    email: Option<usize>,
    team: Option<usize>,
    role: Option<usize>,
}

impl RosterColumns {
    fn find(cells: &[String]) -> Option<RosterColumns> {
        let headings: Vec<String> = cells.iter().map(|cell| simplified(cell)).collect();
        let all = |wanted: &[&str]| {
            Vec::from_iter(wanted.iter().filter_map(|it| headings.iter().position(|h| h == it)))
        };
        let first = |wanted: &[&str]| all(wanted).first().copied();
        let name = match (first(FIRST_NAME), first(LAST_NAME), first(NAME)) {
            (Some(given), Some(family), _) | (Some(given), None, Some(family)) => {
                vec![given, family]
            }
            (.., whole) => vec![whole?],
        };
        let (ids, email) = (all(ID), first(EMAIL));
        // In Moodle's exports, `Group` can be a whole tutorial, whose students each have a bot.
        let (team, role) = (first(TEAM), first(&["role"]));
        (!ids.is_empty() || email.is_some()).then_some(RosterColumns {
            name,
            ids,
            email,
            team,
            role,
        })
    }

    fn used(&self) -> impl Iterator<Item = usize> {
        self.name.iter().chain(&self.ids).chain(&self.email).chain(&self.team).copied()
    }
}

pub fn read(path: &Path) -> Result<Vec<Student>, RosterError> {
    let students = sheet::read(path).map_err(Into::into).and_then(|rows| students(&rows));
    students.map_err(|cause| RosterError { path: path.to_owned(), cause })
}

fn students(rows: &[(u64, Vec<String>)]) -> Result<Vec<Student>, RosterMistake> {
    let mut found = rows.iter().map(|(_, cells)| RosterColumns::find(cells)).enumerate();
    let Some((at, columns)) = found.find_map(|(at, columns)| Some((at, columns?))) else {
        let widest = rows.iter().take(10).rev().max_by_key(|(_, cells)| sheet::filled(cells));
        return widest.map_or(Ok(Vec::new()), |(line, cells)| Err(no_headings(*line, cells)));
    };
    let (line, header) = &rows[at];
    check_headings(*line, header, &columns)?;
    let (mut students, mut seen) = (Vec::<Student>::new(), HashMap::new());
    for (line, cells) in rows[at + 1..].iter().filter(|(_, cells)| cells != header) {
        let line = *line;
        if sheet::filled(cells.get(header.len()..).unwrap_or_default()) > 0 {
            return Err(RosterMistake::TooManyCells { line });
        }
        let Some(student) = student(line, cells, &columns)? else { continue };
        match *seen.entry(id_key(&student.id)).or_insert((line, students.len())) {
            (first, _) if first == line => students.push(student),
            // An export lists a student once for each of their sections.
            (_, at) if students[at] == student => {}
            (first, _) => return Err(RosterMistake::RepeatedId { line, first, id: student.id }),
        }
    }
    Ok(students)
}

fn misspelt(line: u64, cells: &[String], missing: &[&'static str]) -> Option<RosterMistake> {
    cells.iter().find_map(|cell| {
        let meant = closest(cell.trim(), missing.iter().copied())?;
        let found = tidy(cell);
        (simplified(cell) != meant).then_some(RosterMistake::MisspeltHeading { line, found, meant })
    })
}

fn no_headings(line: u64, cells: &[String]) -> RosterMistake {
    misspelt(line, cells, &["name", "id"]).unwrap_or_else(|| RosterMistake::NoHeadings {
        line,
        found: cells.iter().map(|cell| format!("`{}`", tidy(cell))).collect(),
    })
}

fn check_headings(
    line: u64,
    header: &[String],
    columns: &RosterColumns,
) -> Result<(), RosterMistake> {
    for heading in columns.used().map(|at| &header[at]) {
        if header.iter().filter(|other| simplified(other) == simplified(heading)).count() > 1 {
            return Err(RosterMistake::RepeatedHeading { line, heading: tidy(heading) });
        }
    }
    // A column that is passed over would quietly undo every team. `Term` is a heading of its own.
    let others = header.iter().filter(|cell| simplified(cell) != "term" && columns.team.is_none());
    misspelt(line, &Vec::from_iter(others.cloned()), &["team"]).map_or(Ok(()), Err)
}

/// `None` for a row that is not a student's.
fn student(
    line: u64,
    cells: &[String],
    columns: &RosterColumns,
) -> Result<Option<Student>, RosterMistake> {
    // Between two stray quotes lie other people's rows.
    if columns.used().filter_map(|at| cells.get(at)).any(|cell| cell.trim().contains('\n')) {
        return Err(RosterMistake::OpenQuote { line });
    }
    let cell = |at: &usize| Some(tidy(cells.get(*at)?)).filter(|cell| !cell.is_empty());
    let name = Vec::from_iter(columns.name.iter().filter_map(cell)).join(" ");
    let [email, team, role] =
        [columns.email, columns.team, columns.role].map(|at| at.as_ref().and_then(cell));
    let mut ids = columns.ids.iter().filter_map(cell).map(whole_number);
    let id = ids.next().or(email.clone());
    let is_staff = role.is_some_and(|role| {
        ["instructor", "teacher", "ta", "reader", "observer"].contains(&&*simplified(&role))
    });
    // Canvas's gradebook has rows that describe its columns, and one for its test student.
    let is_other = ["pointspossible", "studenttest"].contains(&&*simplified(&name));
    match id {
        _ if is_staff || is_other => Ok(None),
        None if name.is_empty() => Ok(None),
        None => Err(RosterMistake::NoId { line, name }),
        Some(_) if name.is_empty() => Err(RosterMistake::NoName { line }),
        Some(id) if id.to_uppercase().contains("E+") && !id.contains('@') => {
            Err(RosterMistake::ChangedId { line, id })
        }
        Some(id) => Ok(Some(Student { name, id, team, email, other_ids: ids.collect() })),
    }
}

/// `5001` for a number that a spreadsheet shows as `5001.0` or `5,001`.
fn whole_number(id: String) -> String {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|end| id.strip_suffix(end));
    let groups: Vec<&str> = whole.unwrap_or(&id).split([',', ' ']).collect();
    let is_digits = |group: &&str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
    let is_number = groups.iter().all(is_digits) && groups[1..].iter().all(|it| it.len() == 3);
    if is_number { groups.concat() } else { id }
}
