//! A film as a GIF file.
//!
//! All frames share one palette and none is dithered, so a colour never flickers and a pixel that stays costs nothing.
//! The palette needs the whole film, so the frames wait in a temporary file.

mod palette;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::ops::Range;

use glam::UVec2;

use self::palette::{Census, Palette, UNCHANGED};
use super::film::Frame;
use super::without_alpha;
use crate::run::{Progress, Result};

pub(super) fn encode(
    frames: impl Iterator<Item = Result<Frame>>,
    size: UVec2,
    fps: f64,
    file: &File,
    progress: &Progress,
) -> Result<()> {
    let mut spool = zstd::Encoder::new(tempfile::tempfile()?, 1)?;
    // For each picture in the spool, the frames that show it.
    let (mut census, mut runs, mut last) = (Census::default(), Vec::<Range<u32>>::new(), None);
    for (index, frame) in (0..).zip(frames) {
        let frame = frame?;
        if let Some(run) = runs.last_mut().filter(|_| last.as_ref() == Some(&frame)) {
            run.end += 1;
            continue;
        }
        let pixels = without_alpha(&frame);
        census.count(&pixels);
        spool.write_all(pixels.as_flattened())?;
        runs.push(index..index + 1);
        last = Some(frame);
    }
    let mut spool = spool.finish()?;
    spool.rewind()?;
    let (mut spool, mut palette) = (zstd::Decoder::new(spool)?, Palette::of(census));

    let mut gif = Animation::new(BufWriter::new(file), size, &palette)?;
    let mut pixels = vec![[0; 3]; size.element_product() as usize];
    // Each time is rounded, and not each delay, so that the errors do not add up.
    let hundredths = |frame: u32| (f64::from(frame) * 100.0 / fps).round() as u32;
    for (index, run) in runs.iter().enumerate() {
        progress.report("Encoding", index as u64, runs.len() as u64)?;
        spool.read_exact(pixels.as_flattened_mut())?;
        gif.show(palette.indexes(&pixels), (hundredths(run.end) - hundredths(run.start)) as u16)?;
    }
    Ok(gif.finish()?)
}

/// Writes each picture as its difference from the one before.
struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    width: usize,
    shown: Vec<u8>,
    /// The last frame, whose delay grows for as long as nothing changes.
    pending: Option<gif::Frame<'static>>,
}

impl<W: Write> Animation<W> {
    fn new(file: W, size: UVec2, palette: &Palette) -> io::Result<Self> {
        let [width, height] = size.to_array().map(|side| u16::try_from(side).map_err(io::Error::other));
        let mut encoder = gif::Encoder::new(file, width?, height?, &palette.table()).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        let shown = vec![UNCHANGED; size.element_product() as usize];
        Ok(Self { encoder, width: size.x as usize, shown, pending: None })
    }

    fn show(&mut self, picture: Vec<u8>, delay: u16) -> io::Result<()> {
        if let Some(change) = self.change_to(&picture) {
            self.flush()?;
            (self.pending, self.shown) = (Some(change), picture);
        }
        if let Some(frame) = &mut self.pending {
            frame.delay += delay;
        }
        Ok(())
    }

    /// The smallest rectangle that holds all that differs, if anything does.
    fn change_to(&self, picture: &[u8]) -> Option<gif::Frame<'static>> {
        let rows = || picture.chunks(self.width).zip(self.shown.chunks(self.width));
        let (top, bottom) = (rows().position(|(new, old)| new != old)?, rows().rposition(|(new, old)| new != old)?);
        let rows = || rows().take(bottom + 1).skip(top).map(|(new, old)| new.iter().zip(old));
        let left = rows().filter_map(|mut row| row.position(|(new, old)| new != old)).min()?;
        let right = rows().filter_map(|mut row| row.rposition(|(new, old)| new != old)).max()?;
        let mut last = UNCHANGED;
        let pixels = rows().flat_map(|row| row.take(right + 1).skip(left)).map(|(&new, &old)| {
            // A pixel that stays may be written either way, and runs compress best.
            last = if new == old && new != last { UNCHANGED } else { new };
            last
        });
        Some(gif::Frame {
            left: left as u16,
            top: top as u16,
            width: (right + 1 - left) as u16,
            height: (bottom + 1 - top) as u16,
            transparent: self.pending.is_some().then_some(UNCHANGED),
            dispose: gif::DisposalMethod::Keep,
            buffer: Cow::Owned(pixels.collect()),
            ..gif::Frame::default()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pending.take().map_or(Ok(()), |frame| self.encoder.write_frame(&frame).map_err(io::Error::other))
    }

    fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.encoder.into_inner().map_err(io::Error::other)?.flush()
    }
}
