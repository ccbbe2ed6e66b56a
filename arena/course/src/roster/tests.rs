use super::*;

fn read(text: &str) -> Result<Roster, RosterError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Roster::read(file.path())
}

#[test]
fn each_platforms_export_is_a_roster() {
    for (text, name, id) in [
        ("name,id\nAda Lovelace,5001\n", "Ada Lovelace", "5001"),
        (
            "\u{feff}Class 3\r\n\r\nID; Name \r\n5001.0; Ada  Lovelace\r\n;\r\n",
            "Ada Lovelace",
            "5001",
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,HW (7)\n,,,,,Manual Posting\n\
             \x20   Points Possible,,,,,10\n\"Lovelace, Ada\",5001,s77,alove,A,\n\
             \"Student, Test\",9,,f00,A,\n",
            "Lovelace, Ada",
            "5001",
        ),
        (
            "First name,Last name,ID number,Email address,Groups\nAda,Lovelace,,a@x.example,T1\n",
            "Ada Lovelace",
            "a@x.example",
        ),
        (
            "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Student ID\"\nLovelace\tAda\talove\t77\n",
            "Ada Lovelace",
            "alove",
        ),
        (
            "Name,SID,Email,Role\nAda Lovelace,77,a@x.example,Student\nTia,,t@x.example,TA\n",
            "Ada Lovelace",
            "77",
        ),
    ] {
        let roster = read(text).unwrap();
        let students = roster.students().iter().map(|it| (&it.name[..], &it.id[..], &it.team));
        assert_eq!(Vec::from_iter(students), [(name, id, &None)], "{text}");
    }
    assert!(read("name,id\n").unwrap().students().is_empty());
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    for (text, message) in [
        ("nmae,id\nAda,1\n", "line 1 has the heading `nmae`; did you mean `name`?"),
        ("name,id,taem\nAda,1,Red\n", "did you mean `team`?"),
        ("Ada,1\nBob,2\n", "line 1 has `Ada`, `1`"),
        ("name,id,id\nAda,1,2\n", "`id` twice"),
        ("name,id\nAda,1\n\nBob,01\n", "lines 2 and 4 both have the id"),
        ("name,id\nAda,1\nBob,\n", "line 3 has no id for Bob"),
        ("name,id\n,1\n", "line 2 has no name"),
        ("name,id\nLovelace, Ada,1\n", "line 2 has more cells"),
        ("name,id\nAda,2.02E+11\n", "format the column as text"),
        ("name,id\n\"Ada,1\n\"Bob,2\n", "a quote in line 2"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_sender_is_found_by_id_or_by_a_name_that_nobody_shares() {
    let roster = read(
        "name,id,team,email\nMaría García,1,,\nJo Smith,2,,\nJo Smith,3,,js@x.example\n\
         Tim One,4,Team Red,\nTom Two,5,team red,\n",
    )
    .unwrap();
    let ids = |ids: &[&str], name: &str| {
        let owner = roster.find(ids, Some(name))?;
        Ok(owner.students.iter().map(|it| &it.id[..]).collect::<String>())
    };
    assert_eq!(ids(&["9"], "garciamaria"), Ok("1".to_owned()));
    assert_eq!(ids(&["002"], "smithjo"), Ok("2".to_owned()));
    assert_eq!(ids(&["JS@x.example"], "Jo Smith"), Ok("3".to_owned()));
    assert_eq!(ids(&["5"], "anybody"), Ok("45".to_owned()));
    assert_eq!(ids(&[], "team_red"), Ok("45".to_owned()));
    assert_eq!(ids(&[], "Jo Smith"), Err(NoOwner::SharedName));
    assert_eq!(ids(&[], "Maria Garcias"), Err(NoOwner::Unknown));
}
