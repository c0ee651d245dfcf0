//! Adds the boxes of Google's Spherical Video, versions 1 and 2, to the header of an MP4 file.

use std::io::{self, Read, Write};

use crate::output::projection::MAKER;
use crate::output::{Eyes, Projection};
use crate::run::{Error, Result};

const VERSION_1: u128 = 0xffcc_8263_f855_4a93_8814_587a_0252_1fdd;
/// The version and flags with which a full box starts.
const FULL: &[u8] = &[0; 4];

type Kind = [u8; 4];

fn unexpected() -> Error {
    Error::Invalid("ffmpeg's file has no place for the tags of stereo or 360° video".to_owned())
}

fn boxed(kind: Kind, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 8).to_be_bytes(), &kind, &body[..]].concat()
}

fn next_box(from: &mut impl Read) -> Result<(Kind, Vec<u8>)> {
    let [mut size, mut kind] = [[0; 4]; 2];
    from.read_exact(&mut size).and_then(|()| from.read_exact(&mut kind)).map_err(|_| unexpected())?;
    let mut body = vec![0; (u32::from_be_bytes(size) as usize).checked_sub(8).ok_or_else(unexpected)?];
    from.read_exact(&mut body).map_err(|_| unexpected())?;
    Ok((kind, body))
}

fn version_2(projection: Projection) -> Vec<u8> {
    let mode = match projection.eyes {
        Eyes::Mono => 0,
        Eyes::TopBottom => 1,
        Eyes::SideBySide => 2,
    };
    let mut boxes = boxed(*b"st3d", &[FULL, &[mode]]);
    if projection.is_sphere {
        // No yaw, pitch or roll, and nothing cropped from any of the four edges.
        let (pose, bounds) = (boxed(*b"prhd", &[FULL, &[0; 12]]), boxed(*b"equi", &[FULL, &[0; 16]]));
        let maker = boxed(*b"svhd", &[FULL, MAKER.as_bytes(), &[0]]);
        boxes.extend(boxed(*b"sv3d", &[&maker, &boxed(*b"proj", &[&pose, &bounds])]));
    }
    boxes
}

struct Tagger {
    projection: Projection,
    /// How far the media data moves.
    shift: u64,
    has_met_video: bool,
}

impl Tagger {
    fn rewrite(&mut self, kind: Kind, body: &[u8]) -> Result<Vec<u8>> {
        let own_fields = match &kind {
            b"moov" | b"trak" | b"mdia" | b"minf" | b"stbl" => 0,
            b"stsd" | b"stco" | b"co64" => 8,
            b"avc1" => 78,
            _ => body.len(),
        };
        let (fields, mut rest) = body.split_at_checked(own_fields).ok_or_else(unexpected)?;
        let (mut inner, had_met_video) = (Vec::new(), self.has_met_video);
        match &kind {
            b"stco" => {
                for &offset in rest.as_chunks().0 {
                    let moved = u32::try_from(u64::from(u32::from_be_bytes(offset)) + self.shift);
                    inner.extend(moved.map_err(|_| unexpected())?.to_be_bytes());
                }
            }
            b"co64" => {
                inner.extend(
                    rest.as_chunks().0.iter().flat_map(|&at| (u64::from_be_bytes(at) + self.shift).to_be_bytes()),
                );
            }
            _ => {
                while !rest.is_empty() {
                    let (kind, body) = next_box(&mut rest)?;
                    inner.extend(self.rewrite(kind, &body)?);
                }
            }
        }
        // The tags go after the boxes that a sample entry must have, and before those that it may have.
        let mut rewritten = match self.projection.video_xml() {
            Some(xml) if &kind == b"trak" && self.has_met_video && !had_met_video => {
                boxed(kind, &[&inner, &boxed(*b"uuid", &[&VERSION_1.to_be_bytes(), xml.as_bytes()])])
            }
            _ => boxed(kind, &[fields, &inner]),
        };
        if &kind == b"avcC" {
            self.has_met_video = true;
            rewritten.extend(version_2(self.projection));
        }
        Ok(rewritten)
    }
}

/// Copies a file whose header comes before its media data, and tags it unless it is flat and for one eye.
pub(super) fn copy_tagged(mut from: impl Read, to: &mut impl Write, projection: Projection) -> Result<()> {
    if projection != Projection::default() {
        let ((first, brands), (second, header)) = (next_box(&mut from)?, next_box(&mut from)?);
        let tagged = |shift| {
            let mut tagger = Tagger { projection, shift, has_met_video: false };
            Some(tagger.rewrite(second, &header)?).filter(|_| tagger.has_met_video).ok_or_else(unexpected)
        };
        let growth = tagged(0)?.len() - 8 - header.len();
        to.write_all(&[boxed(first, &[&brands]), tagged(growth as u64)?].concat())?;
    }
    io::copy(&mut from, to)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(offsets: Kind, table: &[u8]) -> Vec<u8> {
        let entry = boxed(*b"avc1", &[&[0; 78], &boxed(*b"avcC", &[]), &boxed(*b"pasp", &[])]);
        let tables = [boxed(*b"stsd", &[&[0; 8], &entry]), boxed(offsets, &[&[0; 8], table])].concat();
        let nested =
            [b"stbl", b"minf", b"mdia", b"trak", b"moov"].iter().fold(tables, |body, kind| boxed(**kind, &[&body]));
        [boxed(*b"ftyp", &[]), nested].concat()
    }

    fn tagged(file: &[u8]) -> Result<Vec<u8>> {
        let mut copy = Vec::new();
        copy_tagged(file, &mut copy, Projection { is_sphere: false, eyes: Eyes::SideBySide }).map(|()| copy)
    }

    #[test]
    fn offsets_of_both_widths_move_by_the_13_bytes_of_a_stereo_box() {
        assert!(tagged(&file(*b"stco", &500_u32.to_be_bytes())).unwrap().ends_with(&513_u32.to_be_bytes()));
        let large = tagged(&file(*b"co64", &(1_u64 << 40).to_be_bytes())).unwrap();
        assert!(large.ends_with(&((1_u64 << 40) + 13).to_be_bytes()));
        let order = b"avcC\0\0\0\x0dst3d\0\0\0\0\x02\0\0\0\x08pasp";
        assert!(large.windows(order.len()).any(|bytes| bytes == order));
    }

    #[test]
    fn an_offset_that_no_longer_fits_and_a_cut_file_are_errors() {
        assert!(tagged(&file(*b"stco", &u32::MAX.to_be_bytes())).is_err());
        let whole = file(*b"stco", &[0; 4]);
        assert!((0..whole.len()).all(|length| tagged(&whole[..length]).is_err()));
    }
}
