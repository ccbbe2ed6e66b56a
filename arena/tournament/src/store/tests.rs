use std::fs;

use super::*;

const FORMAT_1: &[u8] = include_bytes!("../../../../tests/fixtures/store-1/results.sqlite");
const FORMAT_2: &[u8] = include_bytes!("../../../../tests/fixtures/store-2/results.sqlite");

/// Each match's key, summary and record.
type Contents = Vec<(Key, Vec<u8>, Vec<u8>)>;

fn contents(store: &Store) -> Contents {
    let mut all = Vec::new();
    let copy = |row: &Row| (row.key, row.summary.clone(), row.record.clone());
    let visit = |rows: &[Row]| {
        all.extend(rows.iter().map(copy));
        Ok(())
    };
    store.scan(visit).unwrap();
    all
}

/// Runs `test` on a file with these bytes.
fn with_file<T>(bytes: &[u8], test: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.sqlite");
    fs::write(&path, bytes).unwrap();
    test(&path)
}

fn read(path: &Path) -> (Plan, Contents) {
    let (store, plan) = Store::open(path).unwrap().unwrap();
    (plan, contents(&store))
}

/// Opens a store as a tournament does.
fn reopen(path: &Path) -> Result<(Store, Plan), StoreError> {
    let (_, plan) = Store::open(path)?.unwrap();
    Ok((Store::create(path, &plan)?, plan))
}

#[test]
fn format_1_stays_as_it_is_when_read_and_is_migrated_whole_when_written() {
    with_file(FORMAT_1, |path| {
        let before = read(path);
        assert_eq!(before.1.len(), 12);
        assert!(fs::read(path).unwrap() == FORMAT_1);
        assert_eq!(reopen(path).unwrap().0.take_damage(), []);
        assert_eq!(Store::open(path).unwrap().unwrap().0.version, 2);
        assert!(read(path) == before);
    });
}

#[test]
fn no_flipped_bit_changes_what_a_store_holds_unnoticed() {
    let whole = with_file(FORMAT_2, read);
    let (mut repaired, mut refused) = (0, 0);
    for at in (0..FORMAT_2.len()).filter(|at| FORMAT_2[*at] != 0).step_by(23) {
        let mut bytes = FORMAT_2.to_vec();
        bytes[at] ^= 1 << (at % 8);
        with_file(&bytes, |path| {
            let Ok((store, plan)) = reopen(path) else { return refused += 1 };
            let (kept, is_told) = (contents(&store), !store.take_damage().is_empty());
            assert!(plan == whole.0 && kept.iter().all(|row| whole.1.contains(row)), "byte {at}");
            assert!(is_told || kept == whole.1, "byte {at}");
            assert!(kept.iter().all(|(key, ..)| store.has(key, Duration::ZERO).unwrap()));
            assert_eq!(store.inspect().unwrap(), None, "byte {at}");
            repaired += usize::from(is_told);
        });
    }
    assert!(repaired > 10 * refused, "{repaired} repaired, {refused} refused");
}

#[test]
fn a_damaged_column_costs_its_match_alone_and_readers_say_so() {
    let changes = ["summary = x'000000'", "record = substr(record, 2)", "stall = 5"];
    for (bytes, change) in [FORMAT_1, FORMAT_2].into_iter().flat_map(|b| changes.map(|c| (b, c))) {
        with_file(bytes, |path| {
            let (store, _) = Store::open(path).unwrap().unwrap();
            let key = contents(&store)[0].0;
            store
                .connection
                .execute(&format!("UPDATE matches SET {change} WHERE key = ?"), [key])
                .unwrap();
            assert!(matches!(store.record(&key).unwrap_err().problem, StoreProblem::DamagedMatch));
            assert!(store.summary(&key).is_err() && !store.has(&key, Duration::ZERO).unwrap());

            let (store, _) = reopen(path).unwrap();
            let damage = Damage { path: path.to_owned(), matches: 1, elsewhere: false };
            assert_eq!((store.take_damage(), contents(&store).len()), (vec![damage], 11));
        });
    }
}

#[test]
fn the_matches_beyond_an_unreadable_page_are_kept() {
    with_file(FORMAT_2, |path| {
        let (store, _) = reopen(path).unwrap();
        let summary = MatchSummary { steps: 0, void: false, seats: Vec::new(), digest: None };
        let row = |number: u128| Row::of_parts(number.to_be_bytes(), None, &summary, vec![7; 900]);
        store.add(&Vec::from_iter((0..400).map(row))).unwrap();
        let mut bytes = fs::read(path).unwrap();
        let is_full_of_rows = |page: &&mut [u8]| page.iter().filter(|b| **b == 7).count() > 3000;
        bytes.chunks_mut(4096).filter(is_full_of_rows).nth(20).unwrap().fill(0);
        fs::write(path, bytes).unwrap();

        let (store, _) = reopen(path).unwrap();
        assert!(store.take_damage()[0].elsewhere);
        assert!((400..412).contains(&contents(&store).len()));
    });
}
