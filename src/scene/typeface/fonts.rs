//! Finds a font on the system for letters that the built-in ones lack.

use std::sync::{Mutex, OnceLock, PoisonError};

use ab_glyph::{Font, FontRef};

/// The bytes of a font file, and the index of a face in it.
pub type Face = (&'static [u8], u32);

fn has((bytes, index): (&[u8], u32), letter: char) -> bool {
    FontRef::try_from_slice_and_index(bytes, index)
        .is_ok_and(|font| font.glyph_id(letter).0 != 0 && font.outline(font.glyph_id(letter)).is_some())
}

/// A face that has `letter`. The system's fonts are listed on the first call, and a face is kept for good.
pub(super) fn with(letter: char) -> Option<Face> {
    static SYSTEM: OnceLock<fontdb::Database> = OnceLock::new();
    static KEPT: Mutex<Vec<Face>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&face) = kept.iter().find(|&&face| has(face, letter)) {
        return Some(face);
    }
    let system = SYSTEM.get_or_init(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        fonts
    });
    let mut plain: Vec<_> = system.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
    plain.sort_by_key(|face| {
        (face.weight.0.abs_diff(400), !face.post_script_name.contains("Sans"), &face.post_script_name)
    });
    let keep = |bytes: &[u8], index| has((bytes, index), letter).then(|| (&*Vec::leak(bytes.to_vec()), index));
    let face = plain.into_iter().find_map(|face| system.with_face_data(face.id, keep)?)?;
    kept.push(face);
    Some(face)
}

/// The faces that the names of `run` need beside the built-in text font.
pub fn needed_by(run: &crate::run::Run) -> Vec<Face> {
    const MOST_LETTERS: usize = 256;
    let catalog = run.catalog();
    let names = catalog.regions.iter().chain(&catalog.hosts).chain(&catalog.counters).map(String::as_str);
    let names = names.chain(run.processor_ids().take(4096).map(|processor| run.processor_name(processor)));
    let letters: std::collections::BTreeSet<_> = names.filter(|name| !name.is_ascii()).flat_map(str::chars).collect();
    let lacking = letters
        .iter()
        .filter(|&&letter| letter.is_alphanumeric() && !has((epaint_default_fonts::UBUNTU_LIGHT, 0), letter));
    let mut faces: Vec<_> =
        lacking.step_by(letters.len().div_ceil(MOST_LETTERS).max(1)).filter_map(|&letter| with(letter)).collect();
    faces.sort_by_key(|face| face.0.as_ptr());
    faces.dedup_by_key(|face| face.0.as_ptr());
    faces
}
