#include "ext/date/abbreviations.h"

#include "base/ascii.h"

namespace zou::date {

namespace {

constexpr Abbreviation abbreviations[] = {
    {"ACDT", 37800, true, "Australia/Adelaide"},
    {"ACST", 34200, false, "Australia/Adelaide"},
    {"ADDT", -7200, true, "America/Goose_Bay"},
    {"ADT", -10800, true, "America/Halifax"},
    {"AEDT", 39600, true, "Australia/Melbourne"},
    {"AEST", 36000, false, "Australia/Melbourne"},
    {"AHDT", -32400, true, "America/Anchorage"},
    {"AHST", -36000, false, "America/Anchorage"},
    {"AKDT", -28800, true, "America/Anchorage"},
    {"AKST", -32400, false, "America/Anchorage"},
    {"AMT", -13840, false, "America/Asuncion"},
    {"APT", -10800, true, "America/Halifax"},
    {"AST", -14400, false, "America/Anguilla"},
    {"AWDT", 32400, true, "Australia/Perth"},
    {"AWST", 28800, false, "Australia/Perth"},
    {"AWT", -10800, true, "America/Halifax"},
    {"BDST", 7200, true, "Europe/London"},
    {"BDT", -36000, true, "America/Adak"},
    {"BMT", -14309, false, "America/Barbados"},
    {"BST", 3600, true, "Europe/London"},
    {"CAST", 34200, false, "Australia/Adelaide"},
    {"CAT", 7200, false, "Africa/Khartoum"},
    {"CDDT", -14400, true, "America/Rankin_Inlet"},
    {"CDT", -18000, true, "America/Chicago"},
    {"CEMT", 10800, true, "Europe/Berlin"},
    {"CEST", 7200, true, "Europe/Berlin"},
    {"CET", 3600, false, "Europe/Berlin"},
    {"CMT", -15408, false, "America/Argentina/Buenos_Aires"},
    {"CPT", -18000, true, "America/Chicago"},
    {"CST", -21600, false, "America/Chicago"},
    {"CWT", -18000, true, "America/Chicago"},
    {"CHST", 36000, false, "Pacific/Guam"},
    {"DMT", -1521, false, "Europe/Dublin"},
    {"EAT", 10800, false, "Africa/Addis_Ababa"},
    {"EDDT", -10800, true, "America/Iqaluit"},
    {"EDT", -14400, true, "America/New_York"},
    {"EEST", 10800, true, "Europe/Helsinki"},
    {"EET", 7200, false, "Europe/Helsinki"},
    {"EMT", -26248, false, "Chile/EasterIsland"},
    {"EPT", -14400, true, "America/New_York"},
    {"EST", -18000, false, "America/New_York"},
    {"EWT", -14400, true, "America/New_York"},
    {"FFMT", -14660, false, "America/Martinique"},
    {"FMT", -4056, false, "Atlantic/Madeira"},
    {"GDT", 39600, true, "Pacific/Guam"},
    {"GMT", 0, false, "Africa/Abidjan"},
    {"GST", 36000, false, "Pacific/Guam"},
    {"HDT", -34200, true, "Pacific/Honolulu"},
    {"HKST", 32400, true, "Asia/Hong_Kong"},
    {"HKT", 28800, false, "Asia/Hong_Kong"},
    {"HMT", -19776, false, "America/Havana"},
    {"HPT", -34200, true, "Pacific/Honolulu"},
    {"HST", -36000, false, "Pacific/Honolulu"},
    {"HWT", -34200, true, "Pacific/Honolulu"},
    {"IDDT", 14400, true, "Asia/Jerusalem"},
    {"IDT", 10800, true, "Asia/Jerusalem"},
    {"IMT", 25025, false, "Asia/Irkutsk"},
    {"IST", 7200, false, "Asia/Jerusalem"},
    {"JDT", 36000, true, "Asia/Tokyo"},
    {"JMT", 8440, false, "Asia/Jerusalem"},
    {"JST", 32400, false, "Asia/Tokyo"},
    {"KDT", 36000, true, "Asia/Seoul"},
    {"KMT", 5736, false, "Europe/Vilnius"},
    {"KST", 30600, false, "Asia/Seoul"},
    {"LST", 9394, true, "Europe/Riga"},
    {"MDDT", -18000, true, "America/Cambridge_Bay"},
    {"MDST", 16279, true, "Europe/Moscow"},
    {"MDT", -21600, true, "America/Denver"},
    {"MEST", 7200, true, "MET"},
    {"MET", 3600, false, "MET"},
    {"MMT", 9017, false, "Europe/Moscow"},
    {"MPT", -21600, true, "America/Denver"},
    {"MSD", 14400, true, "Europe/Moscow"},
    {"MSK", 10800, false, "Europe/Moscow"},
    {"MST", -25200, false, "America/Denver"},
    {"MWT", -21600, true, "America/Denver"},
    {"NDDT", -5400, true, "America/St_Johns"},
    {"NDT", -9052, true, "America/St_Johns"},
    {"NPT", -9000, true, "America/St_Johns"},
    {"NST", -12600, false, "America/St_Johns"},
    {"NWT", -9000, true, "America/St_Johns"},
    {"NZDT", 46800, true, "Pacific/Auckland"},
    {"NZMT", 41400, false, "Pacific/Auckland"},
    {"NZST", 43200, false, "Pacific/Auckland"},
    {"PDDT", -21600, true, "America/Inuvik"},
    {"PDT", -25200, true, "America/Los_Angeles"},
    {"PKST", 21600, true, "Asia/Karachi"},
    {"PKT", 18000, false, "Asia/Karachi"},
    {"PLMT", 25590, false, "Asia/Ho_Chi_Minh"},
    {"PMT", -13236, false, "America/Paramaribo"},
    {"PPMT", -17340, false, "America/Port-au-Prince"},
    {"PPT", -25200, true, "America/Los_Angeles"},
    {"PST", -28800, false, "America/Los_Angeles"},
    {"PWT", -25200, true, "America/Los_Angeles"},
    {"QMT", -18840, false, "America/Guayaquil"},
    {"RMT", 5794, false, "Europe/Riga"},
    {"SAST", 7200, false, "Africa/Johannesburg"},
    {"SDMT", -16800, false, "America/Santo_Domingo"},
    {"SJMT", -20173, false, "America/Costa_Rica"},
    {"SMT", -13884, false, "Atlantic/Stanley"},
    {"SST", -39600, false, "Pacific/Samoa"},
    {"TBMT", 10751, false, "Asia/Tbilisi"},
    {"TMT", 12344, false, "Asia/Tehran"},
    {"UCT", 0, false, "Etc/UCT"},
    {"UTC", 0, false, "Etc/Universal"},
    {"WAST", 7200, true, "Africa/Windhoek"},
    {"WAT", 3600, false, "Africa/Brazzaville"},
    {"WEMT", 7200, true, "Europe/Lisbon"},
    {"WEST", 3600, true, "Europe/Paris"},
    {"WET", 0, false, "Europe/Paris"},
    {"WIB", 25200, false, "Asia/Jakarta"},
    {"WITA", 28800, false, "Asia/Makassar"},
    {"WIT", 32400, false, "Asia/Jayapura"},
    {"WMT", 5040, false, "Europe/Vilnius"},
    {"YDDT", -25200, true, "America/Dawson"},
    {"YDT", -28800, true, "America/Dawson"},
    {"YPT", -28800, true, "America/Dawson"},
    {"YST", -32400, false, "America/Anchorage"},
    {"YWT", -28800, true, "America/Dawson"},
    {"A", 3600, false, nullptr},
    {"B", 7200, false, nullptr},
    {"C", 10800, false, nullptr},
    {"D", 14400, false, nullptr},
    {"E", 18000, false, nullptr},
    {"F", 21600, false, nullptr},
    {"G", 25200, false, nullptr},
    {"H", 28800, false, nullptr},
    {"I", 32400, false, nullptr},
    {"K", 36000, false, nullptr},
    {"L", 39600, false, nullptr},
    {"M", 43200, false, nullptr},
    {"N", -3600, false, nullptr},
    {"O", -7200, false, nullptr},
    {"P", -10800, false, nullptr},
    {"Q", -14400, false, nullptr},
    {"R", -18000, false, nullptr},
    {"S", -21600, false, nullptr},
    {"T", -25200, false, nullptr},
    {"U", -28800, false, nullptr},
    {"V", -32400, false, nullptr},
    {"W", -36000, false, nullptr},
    {"X", -39600, false, nullptr},
    {"Y", -43200, false, nullptr},
    {"Z", 0, false, nullptr},
};

constexpr struct {
    int minutes;
    bool is_summer;
    const char* zone;
} usual_zones[] = {
    {-660, false, "Pacific/Apia"},        {-600, false, "Pacific/Honolulu"},   {-540, false, "America/Anchorage"},
    {-480, false, "America/Los_Angeles"}, {-480, true, "America/Anchorage"},   {-420, false, "America/Denver"},
    {-420, true, "America/Los_Angeles"},  {-360, false, "America/Chicago"},    {-360, true, "America/Denver"},
    {-300, false, "America/New_York"},    {-300, true, "America/Chicago"},     {-270, false, "America/Caracas"},
    {-240, false, "America/Halifax"},     {-240, true, "America/New_York"},    {-180, false, "America/Sao_Paulo"},
    {-180, true, "America/Halifax"},      {-120, true, "America/Sao_Paulo"},   {-60, false, "Atlantic/Azores"},
    {0, false, "Europe/London"},          {0, true, "Atlantic/Azores"},        {60, false, "Europe/Paris"},
    {60, true, "Europe/London"},          {120, false, "Europe/Helsinki"},     {120, true, "Europe/Paris"},
    {180, false, "Europe/Moscow"},        {180, true, "Europe/Helsinki"},      {240, false, "Asia/Dubai"},
    {240, true, "Europe/Moscow"},         {300, false, "Asia/Karachi"},        {330, false, "Asia/Kolkata"},
    {345, false, "Asia/Katmandu"},        {360, true, "Asia/Yekaterinburg"},   {420, false, "Asia/Krasnoyarsk"},
    {420, true, "Asia/Novosibirsk"},      {480, false, "Asia/Shanghai"},       {480, true, "Asia/Krasnoyarsk"},
    {540, false, "Asia/Tokyo"},           {600, false, "Australia/Melbourne"}, {630, true, "Australia/Adelaide"},
    {660, true, "Australia/Melbourne"},   {720, false, "Pacific/Auckland"},    {780, true, "Pacific/Auckland"},
};

} // namespace

std::span<const Abbreviation> all_abbreviations() { return abbreviations; }

const Abbreviation* find_abbreviation(std::string_view name) {
    for (const Abbreviation& known : abbreviations) {
        if (known.name.size() == name.size() && to_lower(known.name[0]) == to_lower(name[0]) &&
            equals_ignoring_case(known.name, name))
            return &known;
    }
    return nullptr;
}

const char* usual_zone_at(int64_t offset, bool is_summer) {
    for (const auto& usual : usual_zones) {
        if (usual.minutes * int64_t{60} == offset && usual.is_summer == is_summer) return usual.zone;
    }
    return nullptr;
}

} // namespace zou::date
