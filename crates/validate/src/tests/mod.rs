mod judges;
mod protection;
mod simulations;
