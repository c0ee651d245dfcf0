//! The spans of a row, callees below their callers.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::Vec3;

use super::board::{self, HAIR, TimeAxis};
use super::shares::may_be_few;
use crate::run::text::shortened;
use crate::run::{Band, Result, Run, Span, TimeRange};
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Inscription};

/// The share of a row's height that is left to its bands, below the spans.
pub const BAND_SHARE: f32 = 0.24;
/// Narrower spans that follow each other become one bar.
const NARROW: f32 = 0.35;
const THINNEST_LANE: f32 = 0.3;
const LETTERS: std::ops::RangeInclusive<f32> = 1.15..=2.1;

/// A span, or several narrow ones.
pub struct Bar {
    /// The longest of them.
    pub span: Span,
    pub area: Aabb,
    pub is_found: bool,
    is_narrow: bool,
}

/// The spans of `processor` in `range`, unless there are more than `most`.
pub fn few(run: &Run, processor: u32, range: TimeRange, most: usize) -> Result<Option<Vec<Span>>> {
    if !may_be_few(run, range, most) {
        return Ok(None);
    }
    let spans: Vec<_> = run.spans(processor, range)?.take(most + 1).copied().collect();
    Ok((spans.len() <= most).then_some(spans))
}

/// Lays `spans` between two heights. `found` says of each interval whether it is searched for.
pub fn bars(spans: &[Span], axis: TimeAxis, [bottom, top]: [f32; 2], found: &[bool]) -> Vec<Bar> {
    let mut lanes: BTreeMap<_, _> = spans.iter().map(|span| ((span.track, span.depth), (0, None::<usize>))).collect();
    lanes.values_mut().enumerate().for_each(|(index, lane)| lane.0 = index);
    let (height, mut bars) = (((top - bottom) / lanes.len() as f32).max(THINNEST_LANE), Vec::<Bar>::new());
    for &span in spans {
        let Some((lane, last)) = lanes.get_mut(&(span.track, span.depth)) else { continue };
        let (ends, upper) = (axis.ends(TimeRange::new(span.start, span.end)), top - *lane as f32 * height);
        let (is_narrow, is_found) = (ends[1] - ends[0] < NARROW, found.get(span.interval as usize) == Some(&true));
        let before = last.map(|index| &mut bars[index]);
        if let Some(bar) = before.filter(|bar| is_narrow && bar.is_narrow && ends[1] - bar.area.min.x < 2.0 * NARROW) {
            (bar.area.max.x, bar.is_found) = (bar.area.max.x.max(ends[1]), bar.is_found || is_found);
            bar.span = std::cmp::max_by_key(bar.span, span, |span| span.end - span.start);
        } else if upper - height > bottom - HAIR {
            *last = Some(bars.len());
            let area = board::area(ends, [upper - height + (height * 0.08).min(0.2), upper]);
            bars.push(Bar { span, area, is_found, is_narrow });
        }
    }
    bars
}

/// The band in which each interval has most of its own time on `processor`.
fn bands(run: &Run, processor: u32) -> Result<HashMap<u32, (i64, Band)>> {
    let mut bands = HashMap::default();
    for entry in run.profile(processor)? {
        let own = (entry.exclusive, entry.band());
        bands.entry(entry.interval).and_modify(|most| *most = own.max(*most)).or_insert(own);
    }
    Ok(bands)
}

fn name(run: &Run, bar: &Bar, colour: Colour) -> Option<Inscription> {
    let (size, room) = (bar.area.max - bar.area.min, bar.area.max.x - bar.area.min.x - 0.7);
    let em = (size.y * 0.78).min(*LETTERS.end());
    let letters = (room / em / Inscription::LETTER) as usize;
    (LETTERS.contains(&em) && letters >= 4).then(|| {
        let at = Vec3::new(bar.area.min.x + 0.45, bar.area.centre().y, 0.05);
        let text = run.catalog().interval_name(bar.span.interval);
        // The mark of a cut takes a letter's room.
        let text = shortened(text, letters - usize::from(text.chars().nth(letters).is_some()));
        Inscription::upright(text, at, em, room, palette::ink_on(colour))
    })
}

/// Each has a shade of its band. In a search, all but the found are dim.
pub fn draw(drawing: &mut Drawing, run: &Run, processor: u32, bars: &[Bar], is_searching: bool) -> Result<()> {
    let bands = bands(run, processor)?;
    for bar in bars {
        let band = bands.get(&bar.span.interval).map_or(Band::Compute, |most| most.1);
        let region = run.catalog().intervals[bar.span.interval as usize].region;
        let shade = if is_searching { 0.72 } else { 0.22 + 0.11 * (region % 4) as f32 };
        let colour = if bar.is_found { super::FOUND } else { palette::band(band).towards(palette::PAPER, shade) };
        board::fill(drawing, bar.area, colour);
        if bar.area.max.x - bar.area.min.x > 4.0 * HAIR {
            let start = Aabb { max: bar.area.max.with_x(bar.area.min.x + HAIR), ..bar.area };
            board::fill(drawing, start, colour.towards(palette::SELECTED, 0.45));
        }
        drawing.inscriptions.extend(name(run, bar, colour));
    }
    Ok(())
}
