//! The ratios as bars on a logarithmic scale, in SVG.

use std::fmt::Write;

use crate::Summary;

const ROW: usize = 30;
const LEFT: f64 = 300.0;
const DECADE: f64 = 150.0;

pub fn svg(summaries: &[Summary]) -> String {
    let place = |ratio: f64| (DECADE * ratio.max(1.0).log10()).round();
    let bottom = ROW * summaries.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='{LEFT}' y='{}'>times as fast, on a logarithmic scale; the red mark is the goal</text>\n",
        bottom + ROW,
        bottom + 20
    );
    for (summary, top) in summaries.iter().zip((6..).step_by(ROW)) {
        let Summary { job, mean, .. } = summary;
        let (width, goal, line) = (place(*mean), LEFT + place(job.goal()), top + 15);
        let _ = writeln!(
            svg,
            "<text x='{}' y='{line}' text-anchor='end'>{}, against {}</text>\
             <rect x='{LEFT}' y='{top}' width='{width}' height='20' fill='#246'/>\
             <text x='{}' y='{line}' fill='white'>{mean:.1}×</text>\
             <rect x='{goal}' y='{top}' width='3' height='20' fill='#d22'/>",
            LEFT - 8.0,
            job.title(),
            job.peer(),
            LEFT + 6.0,
        );
    }
    svg + "</svg>\n"
}
