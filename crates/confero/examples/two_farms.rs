//! Two farms with simulated fields train apart, and predict together: `cargo run --example two_farms`.

use confero::{Error, Federation, Fusion, Model, Table, Training};

/// 300 fields whose rain lies between `driest` and `driest + 300` mm. Too much rain harms the harvest.
fn fields(driest: f64) -> Result<Table, Error> {
    let rain: Vec<f64> = (0..300).map(|field| driest + f64::from(field)).collect();
    let soil: Vec<&str> = ["clay", "loam", "sand"].into_iter().cycle().take(rain.len()).collect();
    let harvest = |(rain, soil): (&f64, &&str)| {
        let (weather, luck) = (((rain - 800.0) / 300.0).powi(2), 0.2 * (17.0 * rain).sin());
        6.0 - weather + f64::from(*soil == "loam") + luck
    };
    let harvest: Vec<f64> = rain.iter().zip(&soil).map(harvest).collect();
    Table::default().with_numbers("rain", rain)?.with_levels("soil", soil)?.with_numbers("harvest", harvest)
}

fn main() -> Result<(), Error> {
    let plain = Model::train(&fields(300.0)?, &Training::new("plain", "harvest"))?;
    let coast = Model::train(&fields(800.0)?, &Training::new("coast", "harvest"))?;
    let federation = Federation::new([plain, coast])?;

    let rain = [400.0, 1000.0, 2500.0];
    let queries = Table::default().with_numbers("rain", rain)?.with_levels("soil", ["loam"; 3])?;
    let fused = federation.predict(&queries, &Fusion::default().explain(true))?;
    for (row, rain) in rain.into_iter().enumerate() {
        let (prediction, lower, upper) = (fused.prediction[row], fused.lower[row], fused.upper[row]);
        let caution = if fused.familiar[row] { "" } else { ", but no farm knows such a field" };
        println!("{rain} mm: {prediction:.1} t/ha ({lower:.1} to {upper:.1}){caution}");
        for share in &fused.shares {
            println!("  {} says {:.1}, with weight {:.2}", share.site, share.mean[row], share.weight[row]);
        }
    }
    Ok(())
}
