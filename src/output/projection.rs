//! How pixels map to directions, and the XML that tells a player so.

use glam::UVec2;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub(super) const MAKER: &str = "tracescape";

/// How the eyes share a picture. The left one comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Eyes {
    /// Both see all of it.
    #[default]
    Mono,
    /// One above the other.
    TopBottom,
    /// One beside the other.
    SideBySide,
}

/// What a player must know to show a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Projection {
    /// Whether each eye's part is the whole sphere, equirectangular, with straight ahead in its middle.
    pub is_sphere: bool,
    /// How the eyes share it.
    pub eyes: Eyes,
}

fn elements(prefix: &str, values: &[(&str, &str)]) -> String {
    let element = |(name, value): &(&str, &str)| format!("<{prefix}:{name}>{value}</{prefix}:{name}>");
    values.iter().map(element).collect::<Vec<_>>().concat()
}

impl Projection {
    /// The XMP packet of a photo sphere. It has no word for stereo, so its sizes are those of one eye.
    pub(super) fn photo_xml(self, size: UVec2) -> Option<String> {
        let parts = match self.eyes {
            Eyes::Mono => UVec2::ONE,
            Eyes::TopBottom => UVec2::new(1, 2),
            Eyes::SideBySide => UVec2::new(2, 1),
        };
        let [width, height] = (size / parts).to_array().map(|side| side.to_string());
        let values = [
            ("ProjectionType", "equirectangular"),
            ("UsePanoramaViewer", "True"),
            ("StitchingSoftware", MAKER),
            ("FullPanoWidthPixels", &width),
            ("FullPanoHeightPixels", &height),
            ("CroppedAreaImageWidthPixels", &width),
            ("CroppedAreaImageHeightPixels", &height),
            ("CroppedAreaLeftPixels", "0"),
            ("CroppedAreaTopPixels", "0"),
        ];
        self.is_sphere.then(|| {
            format!(
                "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\
                 <x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"{RDF}\">\
                 <rdf:Description rdf:about=\"\" xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\">{}\
                 </rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end=\"r\"?>",
                elements("GPano", &values)
            )
        })
    }

    /// The document of Spherical Video V1, which older players look for.
    pub(super) fn video_xml(self) -> Option<String> {
        let stereo = match self.eyes {
            Eyes::Mono => "mono",
            Eyes::TopBottom => "top-bottom",
            Eyes::SideBySide => "left-right",
        };
        let values = [
            ("Spherical", "true"),
            ("Stitched", "true"),
            ("StitchingSoftware", MAKER),
            ("ProjectionType", "equirectangular"),
            ("StereoMode", stereo),
        ];
        self.is_sphere.then(|| {
            format!(
                "<?xml version=\"1.0\"?><rdf:SphericalVideo xmlns:rdf=\"{RDF}\" \
                 xmlns:GSpherical=\"http://ns.google.com/videos/1.0/spherical/\">{}</rdf:SphericalVideo>",
                elements("GSpherical", &values)
            )
        })
    }
}
