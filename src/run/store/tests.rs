use std::fs::File;
use std::sync::Arc;

use super::*;
use crate::run::Event;

fn events(times: impl Iterator<Item = i64>) -> Vec<Event> {
    times.map(|time| Event { time, name: 0 }).collect()
}

fn table(file: &File) -> Table<Event> {
    let bounds = Bounds { regions: 1, ..Bounds::default() };
    Table::open(&Arc::new(StoreFile::open(file).unwrap()), Event::TAG, bounds).unwrap()
}

fn commit(writer: &mut StoreWriter<&File>, rows: &[&[Event]]) {
    writer.append(encode_rows(Event::TAG, 0, rows)).unwrap();
    writer.append([EncodedChunk::section(CATALOG, Vec::new())]).unwrap();
}

#[test]
fn look_ups_agree_with_a_scan_across_many_chunks() {
    let rows = [events((0..900).map(|t| t / 3)), Vec::new(), events([7, 280].into_iter())];
    let file = tempfile::tempfile().unwrap();
    let mut writer = StoreWriter::new(&file).unwrap();
    commit(&mut writer, &rows.each_ref().map(Vec::as_slice));
    writer.finish().unwrap();
    assert!(StoreFile::open(&file).unwrap().tagged(Event::TAG).count() > 10);

    let table = table(&file);
    for (row, records) in (0..).zip(&rows) {
        for time in -1..305 {
            assert_eq!(table.last_before(row, time).unwrap(), records.iter().rfind(|e| e.time < time));
            let inside = records.iter().filter(|event| (time..time + 40).contains(&event.time));
            assert!(table.touching(row, time, time + 40).unwrap().eq(inside));
        }
    }
    assert_eq!(table.last_before(3, 100).unwrap(), None);
}

#[test]
fn a_snapshot_stays_as_it_was_while_the_file_grows() {
    let count = |table: &Table<Event>| table.touching(0, 0, i64::MAX).unwrap().count();
    let file = tempfile::tempfile().unwrap();
    let mut writer = StoreWriter::new(&file).unwrap();
    commit(&mut writer, &[&events(0..100)]);
    let early = table(&file);
    commit(&mut writer, &[&events(100..250)]);
    // Chunks after the last catalog, as a killed writer leaves them, are not part of the run.
    writer.append(encode_rows(Event::TAG, 0, &[&events(250..300)])).unwrap();
    assert_eq!((count(&early), count(&table(&file))), (100, 250));
}

#[test]
fn sections_of_later_releases_are_passed_over() {
    let file = tempfile::tempfile().unwrap();
    let mut writer = StoreWriter::new(&file).unwrap();
    writer.append([EncodedChunk::section(*b"NEW!", vec![1, 2, 3])]).unwrap();
    commit(&mut writer, &[&events(0..5)]);
    assert_eq!(table(&file).last_before(0, 99).unwrap().unwrap().time, 4);
}
