"""The names under which topics are shown. Records, commands and models go by the starter's own, which are CUAD's."""

TITLES = {
    "Affiliate License-Licensee": "Licence to affiliates",
    "Affiliate License-Licensor": "Licence from affiliates",
    "Anti-Assignment": "Restriction on assignment",
    "Audit Rights": "Audit rights",
    "Cap On Liability": "Cap on liability",
    "Change Of Control": "Change of control",
    "Competitive Restriction Exception": "Exception to a competition restriction",
    "Covenant Not To Sue": "Covenant not to sue",
    "Expiration Date": "Expiration date",
    "Governing Law": "Governing law",
    "Ip Ownership Assignment": "Assignment of IP",
    "Irrevocable Or Perpetual License": "Irrevocable or perpetual licence",
    "Joint Ip Ownership": "Joint ownership of IP",
    "License Grant": "Licence grant",
    "Liquidated Damages": "Liquidated damages",
    "Minimum Commitment": "Minimum commitment",
    "Most Favored Nation": "Most favoured nation",
    "No-Solicit Of Customers": "Non-solicitation of customers",
    "No-Solicit Of Employees": "Non-solicitation of employees",
    "Non-Compete": "Non-compete",
    "Non-Disparagement": "Non-disparagement",
    "Non-Transferable License": "Non-transferable licence",
    "Notice Period To Terminate Renewal": "Notice to stop renewal",
    "Post-Termination Services": "Post-termination obligations",
    "Price Restrictions": "Price restrictions",
    "Renewal Term": "Renewal term",
    "Revenue/Profit Sharing": "Revenue or profit sharing",
    "Rofr/Rofo/Rofn": "Right of first refusal",
    "Source Code Escrow": "Source code escrow",
    "Termination For Convenience": "Termination for convenience",
    "Third Party Beneficiary": "Third-party beneficiary",
    "Uncapped Liability": "Uncapped liability",
    "Unlimited/All-You-Can-Eat-License": "Unlimited licence",
    "Volume Restriction": "Volume restriction",
    "Warranty Duration": "Warranty period",
}


def topic_title(name: str) -> str:
    """Write a topic's name as a lawyer would."""
    return TITLES.get(name, name)
