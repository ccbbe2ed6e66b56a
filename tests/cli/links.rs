//! The links of the README and the manual.

use std::path::Path;

use crate::support::pages;

/// The lines of a page that are outside its code blocks.
fn prose(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let mut is_code = false;
    let lines = text.lines().filter(|line| {
        is_code ^= line.trim_start().starts_with("```");
        !is_code
    });
    lines.map(str::to_owned).collect()
}

fn targets(line: &str) -> Vec<String> {
    let outside_code: String = line.split('`').step_by(2).collect();
    let links = outside_code.split("](").skip(1);
    links.filter_map(|rest| Some(rest.split_once(')')?.0.to_owned())).collect()
}

/// The name that GitHub gives a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    let kept = title.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    Some(kept.collect::<String>().replace(' ', "-"))
}

fn resolves(page: &Path, target: &str) -> bool {
    let (file, heading) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    let has_heading = || prose(&path).iter().filter_map(|line| anchor(line)).any(|a| a == heading);
    path.exists() && (heading.is_empty() || has_heading())
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages() {
        for target in prose(&page).iter().flat_map(|line| targets(line)) {
            count += 1;
            if !target.starts_with("https://") && !resolves(&page, &target) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert!(count > 50 && broken.is_empty(), "of {count} links:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_links_to_every_page_of_the_manual() {
    let (manual, top): (Vec<_>, Vec<_>) =
        pages().into_iter().partition(|page| page.parent().unwrap().ends_with("docs"));
    let readme = top.iter().find(|page| page.ends_with("README.md")).unwrap();
    let linked: Vec<_> = prose(readme).iter().flat_map(|line| targets(line)).collect();
    for page in manual {
        assert!(linked.iter().any(|target| page.ends_with(target)), "{}", page.display());
    }
}
