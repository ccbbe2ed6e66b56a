//! Writes the site, feedback and grades of the whole term.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::accounts::Accounts;
use super::release::by_student;
use super::term_grades::{self, CountedAssignment, TERM_POINTS};
use super::{Course, CourseState, Result, TERM, TermGrade};
use crate::grades::{Grade, Grader, Rubric};
use crate::intake::{SubmissionList, Submitter};
use crate::report::{self, Output, ReportError, STYLE, slugs};
use crate::sheet;

/// A line of the term's public table.
#[derive(Default, Serialize)]
pub(super) struct TermStanding {
    pub rank: usize,
    pub bot: String,
    /// The weighted mean share of the other entrants that it ranked above, in percent.
    ahead_of: f64,
    /// In each assignment.
    ranks: Vec<Option<u64>>,
}

impl Course {
    pub(super) fn write_term(
        &self,
        accounts: &Accounts,
        now: Timestamp,
        notes: &mut Vec<String>,
    ) -> Result<Vec<TermGrade>> {
        let (state, folder) = (self.state(), self.output_folder(TERM));
        let counted = self.counted_assignments(&state, now)?;
        let grades = term_grades::of_students(&state, &counted);
        let output = Output::open(&folder);
        if !grades.is_empty() {
            write_pages(
                &state,
                &counted,
                &grades,
                &self.term_standings(&state, &counted)?,
                &output,
            )?;
            output.write("grades/grades.csv", table(&state, &counted, &grades))?;
            output.write("grades/grades.json", format!("{:#}\n", serde_json::json!(grades)))?;
            let at = |part: &str| folder.join(part).display().to_string();
            notes.push(format!("Site, to publish:  {}", at("site/index.html")));
            notes.push(format!("Feedback, private: {}", at("feedback")));
            notes.push(format!("Grades:            {}", at("grades/grades.csv")));
            for file in write_uploads(&state, accounts, &grades, &output, notes)? {
                notes.push(format!("Grades, to upload: {}", at(&file)));
            }
        }
        notes.extend(output.finish(&["site/index.html", "site/standings.json"])?);
        Ok(grades)
    }

    /// It is made from the public standings alone, so it tells nothing of anybody's grade.
    pub(super) fn term_standings(
        &self,
        state: &CourseState,
        counted: &[CountedAssignment<'_>],
    ) -> Result<Vec<TermStanding>> {
        let weights: f64 = counted.iter().map(|it| it.assignment.weight).sum();
        let mut rows = BTreeMap::<&str, TermStanding>::new();
        for (column, CountedAssignment { assignment, .. }) in counted.iter().enumerate() {
            let entrants = state.entrants(&assignment.name).iter();
            let entrants: HashMap<&str, _> = entrants.map(|it| (&it.name[..], it)).collect();
            let standings = self.last_report(&assignment.name)?.unwrap_or_default().standings;
            let ranked = |row: &serde_json::Value| {
                Some((row["rank"].as_u64()?, *entrants.get(row["bot"].as_str()?)?))
            };
            let ranked = Vec::from_iter(standings.iter().filter_map(ranked));
            for (rank, entrant) in &ranked {
                let behind = ranked.len() - ranked.partition_point(|(other, _)| other <= rank);
                let share = behind as f64 / (ranked.len() - 1).max(1) as f64;
                let row = rows.entry(&entrant.key).or_default();
                row.bot.clone_from(&entrant.alias);
                row.ahead_of += 100.0 * share * assignment.weight / weights;
                row.ranks.resize(counted.len(), None);
                row.ranks[column] = Some(*rank);
            }
        }
        let mut rows = Vec::from_iter(rows.into_values());
        rows.iter_mut().for_each(|row| row.ahead_of = (10.0 * row.ahead_of).round() / 10.0);
        rows.sort_by(|a, b| b.ahead_of.total_cmp(&a.ahead_of).then_with(|| a.bot.cmp(&b.bot)));
        for at in 0..rows.len() {
            rows[at].rank = 1 + rows.partition_point(|other| other.ahead_of > rows[at].ahead_of);
        }
        Ok(rows)
    }
}

fn write_pages(
    state: &CourseState,
    counted: &[CountedAssignment<'_>],
    grades: &[TermGrade],
    standings: &[TermStanding],
    output: &Output,
) -> Result<(), ReportError> {
    let mut templates = report::templates(state.title());
    templates.add_template("term.html", include_str!("templates/term.html"))?;
    templates.add_template("student.html", include_str!("templates/student.html"))?;
    templates.add_global("style", Value::from_safe_string(STYLE.to_owned()));
    templates.add_global(
        "assignments",
        Vec::from_iter(counted.iter().map(|it| it.assignment.title.clone())),
    );
    let page =
        templates.get_template("term.html")?.render(context! { standings => Serde(standings) })?;
    output.write("site/index.html", page)?;
    output.write("site/standings.json", format!("{:#}\n", serde_json::json!(standings)))?;
    // With the id, a namesake who joins later cannot take over somebody's folder.
    let names = Vec::from_iter(grades.iter().map(|grade| format!("{} {}", grade.name, grade.id)));
    let names = grades
        .iter()
        .zip(&names)
        .map(|(it, both)| if it.name == it.id { &it.name[..] } else { both });
    for (grade, folder) in grades.iter().zip(slugs(names)) {
        let page =
            templates.get_template("student.html")?.render(context! { grade => Serde(grade) })?;
        output.write(&format!("feedback/{folder}/index.html"), page)?;
    }
    Ok(())
}

/// A row for each student, with their points in each assignment.
fn table(state: &CourseState, counted: &[CountedAssignment<'_>], grades: &[TermGrade]) -> Vec<u8> {
    let points = Vec::from_iter(counted.iter().map(|it| by_student(state, &it.grades)));
    let fixed = ["name", "id", "grade", "out of"].map(str::to_owned);
    let header = fixed.into_iter().chain(counted.iter().map(|it| it.assignment.name.clone()));
    let row = |TermGrade { id, name, score, .. }: &TermGrade| {
        let each = points
            .iter()
            .map(|all| all.get(&id[..]).map_or(String::new(), |it| it.score.to_string()));
        [name.clone(), id.clone(), score.to_string(), TERM_POINTS.to_string()]
            .into_iter()
            .chain(each)
            .collect()
    };
    sheet::to_bytes(std::iter::once(header.collect()).chain(grades.iter().map(row)))
}

/// Writes the files that platforms take, and gives their names.
fn write_uploads(
    state: &CourseState,
    accounts: &Accounts,
    grades: &[TermGrade],
    output: &Output,
    notes: &mut Vec<String>,
) -> Result<Vec<String>, ReportError> {
    let submitter = |grade: &TermGrade| {
        let students = Vec::from_iter(state.student(&grade.id).cloned());
        Submitter {
            account: students.iter().find_map(|it| accounts.of(it)),
            students,
            ..Submitter::new(&grade.name, "")
        }
    };
    let list = SubmissionList {
        submitters: grades.iter().map(submitter).collect(),
        ..SubmissionList::default()
    };
    let rubric = Rubric { works: Some(TERM_POINTS), ..state.config.term.clone() };
    let grader = Grader::new(&rubric, "", &list, &[], str::to_owned)?;
    let grades = list.submitters.iter().zip(grades).map(|(submitter, grade)| Grade {
        score: grade.score,
        parts: grade.parts.clone(),
        ..grader.grade(submitter, None, None)
    });
    let exports = grader.export(&Vec::from_iter(grades));
    notes.extend(exports.notes);
    let uploads = exports.files.into_iter().filter(|(name, _)| !name.starts_with("grades."));
    let write = |(name, bytes): (String, Vec<u8>)| {
        let name = format!("grades/{name}");
        output.write(&name, bytes).map(|()| name)
    };
    uploads.map(write).collect()
}
