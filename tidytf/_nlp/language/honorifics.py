"""Honorifics, which precede or replace a personal name, and name particles."""

_TITLES = """mr mrs ms mx miss messrs sir dame lord lady madam dr doctor prof professor rev reverend
    father fr bishop archbishop cardinal pope rabbi imam pastor hon president pres vice deputy
    acting former assistant prime premier chancellor minister secretary sec senator sen
    representative rep congressman congresswoman governor gov mayor councillor councilor cllr
    councilman councilwoman councilmember alderman commissioner ambassador amb speaker chair
    chairman chairwoman leader director chief justice judge attorney atty sheriff officer inspector
    insp detective det supt general gen colonel col major maj captain capt lieutenant lt lieut
    sergeant sgt corporal cpl admiral adm commander cmdr brig king queen prince princess emperor
    coach uncle aunt
    herr frau monsieur madame mme mlle señor señora sra srta don doña signor signora dott
    presidente presidenta président présidente präsident präsidentin ministre ministro ministra"""
TITLES = frozenset(_TITLES.split())
"""Lowercase, without a trailing period."""
PARTICLES = "al bin da de del della den der di dos du el ibn la le ten ter van von".split()
"""Lowercase particles inside personal names."""
