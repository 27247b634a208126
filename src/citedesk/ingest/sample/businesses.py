"""This module says what the sample's companies do, by sector."""

from typing import NamedTuple


class Business(NamedTuple):
    """This is what the companies of one sector have in common. Each phrase fits into a filing's sentence."""

    industries: tuple[str, str]
    gross_margin: float
    activity: str
    customers: str
    main_cost: str
    segments: tuple[str, str, str]
    products: tuple[str, str, str, str]


BUSINESSES = {
    "Energy": Business(
        ("Oil and gas", "Power generation"),
        0.38,
        "produces and sells fuels and electricity",
        "utilities, refiners and manufacturers",
        "drilling and turbine equipment",
        ("Production", "Generation", "Distribution"),
        ("Natural gas", "Crude oil", "Electricity", "Storage"),
    ),
    "Foods": Business(
        ("Packaged foods", "Beverages"),
        0.36,
        "manufactures and sells branded food and drinks",
        "grocers, wholesalers and restaurants",
        "grain, sugar and packaging",
        ("Grocery", "Food Service", "International"),
        ("Snacks", "Drinks", "Frozen meals", "Cereals"),
    ),
    "Health": Business(
        ("Medical devices", "Diagnostics"),
        0.62,
        "develops and sells medical devices and diagnostic tests",
        "hospitals, clinics and laboratories",
        "sterile components and reagents",
        ("Hospital", "Laboratory", "Home Care"),
        ("Instruments", "Consumables", "Implants", "Maintenance"),
    ),
    "Metals": Business(
        ("Steel", "Specialty metals"),
        0.30,
        "produces and sells steel and specialty alloys",
        "builders, carmakers and toolmakers",
        "ore, scrap and electricity",
        ("Mills", "Mining", "Recycling"),
        ("Sheet", "Bar and wire", "Alloys", "Tubes"),
    ),
    "Motors": Business(
        ("Vehicles", "Vehicle parts"),
        0.29,
        "designs and manufactures vehicles and their parts",
        "dealers, fleets and repair shops",
        "steel, batteries and chips",
        ("Passenger", "Commercial", "Aftermarket"),
        ("Cars", "Vans", "Drivetrains", "Spare parts"),
    ),
    "Retail": Business(
        ("Department stores", "Specialty stores"),
        0.37,
        "operates stores and sells goods online",
        "households and small businesses",
        "merchandise, freight and rent",
        ("Stores", "Online", "Wholesale"),
        ("Clothing", "Home goods", "Electronics", "Beauty"),
    ),
    "Software": Business(
        ("Application software", "Infrastructure software"),
        0.72,
        "develops and sells software for running a business",
        "companies and public bodies",
        "data centre capacity and engineering talent",
        ("Enterprise", "Small Business", "Public Sector"),
        ("Subscriptions", "Licences", "Support", "Consulting"),
    ),
    "Telecom": Business(
        ("Wireless carriers", "Broadband carriers"),
        0.55,
        "operates mobile and fibre networks",
        "households, businesses and other carriers",
        "network equipment and tower leases",
        ("Consumer", "Business", "Wholesale"),
        ("Mobile plans", "Broadband", "Devices", "Data transport"),
    ),
    "Water": Business(
        ("Water utilities", "Water treatment"),
        0.48,
        "operates water networks and treatment plants",
        "towns, farms and factories",
        "chemicals, pipes and electricity",
        ("Municipal", "Industrial", "Agricultural"),
        ("Drinking water", "Wastewater", "Filtration", "Metering"),
    ),
    "Freight": Business(
        ("Trucking", "Logistics"),
        0.32,
        "provides freight transport and warehousing",
        "manufacturers and retailers",
        "fuel, vehicles and drivers' wages",
        ("Road", "Rail", "Warehousing"),
        ("Full loads", "Parcels", "Cold chain", "Forwarding"),
    ),
}
