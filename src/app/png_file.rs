//! Pictures as PNG files.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use glam::UVec2;

/// Writes the rows of `rgba`. Its alpha is left out unless it `is_transparent`.
pub fn write_png(file: &File, size: UVec2, rgba: &[u8], is_transparent: bool) -> io::Result<()> {
    let colour = if is_transparent { png::ColorType::Rgba } else { png::ColorType::Rgb };
    let mut encoder = png::Encoder::new(BufWriter::new(file), size.x, size.y);
    encoder.set_color(colour);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    // Row by row, as a second copy of a poster would take gigabytes.
    let mut rows = writer.stream_writer()?;
    for row in rgba.chunks(size.x as usize * 4) {
        let rgb = || row.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>();
        if is_transparent { rows.write_all(row) } else { rows.write_all(rgb().as_flattened()) }?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}
