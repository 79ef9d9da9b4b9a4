#include "sim/files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/formats/csv.hpp"
#include "base/formats/xlsx.hpp"
#include "base/money.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "sim/files/price_columns.hpp"
#include "sim/files/quoted_system.hpp"

namespace portent {
namespace {

constexpr std::size_t most_quotes = 10'000;

/// A price cell. Its amount can be read only once the whole list has shown its decimal mark.
struct Quote {
  Location where;
  std::string gpu;
  std::string cell;
  MoneyText money;
  double factor = 1;
  PricedItem item = PricedItem::unsaid;
  std::string offer;
  std::optional<double> node_gpus;
  std::optional<double> node_power_w;
};

void join_currency(std::string& currency, const std::string& other, const Quote& seen) {
  const std::optional<std::string> common = common_currency(currency, other);
  if (!common) {
    throw Error(seen.where, fmt::format("{} mixes the currencies {} and {}", quote(seen.cell), currency, other),
                "convert all prices to one currency");
  }
  currency = *common;
}

std::optional<double> count_in_cell(const CsvReader& csv, std::optional<std::size_t> column) {
  if (is_missing(csv.text(column))) return std::nullopt;
  const double count = parse_number(csv.text(column)).value_or(0);
  if (count < 1 || count > 1e6 || count != std::floor(count))
    throw Error(csv.location(), fmt::format("{} is {}", quote(csv.header().cell(*column)), quote(csv.text(column))),
                "give a whole number from 1 up");
  return count;
}

/// Of the two readings of "3,900" or "3.9", only one is a node's power.
std::optional<double> node_power_in(const CsvReader& csv, const PriceColumns& columns) {
  const std::string cell = to_lower(csv.text(columns.node_power));
  if (is_missing(cell)) return std::nullopt;
  const double unit_w = cell.ends_with("kw") ? 1e3 : cell.ends_with('w') ? 1 : columns.node_power_unit_w;
  for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
    const double power_w = unit_w * parse_number(cell.substr(0, cell.find_last_not_of("kw ") + 1), mark).value_or(0);
    if (power_w >= 200 && power_w < 200e3) return power_w;
  }
  throw Error(csv.location(), fmt::format("{} is not the power of a node", quote(csv.text(columns.node_power))),
              "give 200 to 200000 W, or title the column 'Node power (kW)'");
}

Quote quote_in(const CsvReader& csv, const PriceColumns& columns, const PriceColumn& column) {
  const std::string_view cell = csv.text(column.index);
  Quote found{csv.location(),
              std::string(csv.text(columns.gpu)),
              std::string(cell),
              split_money(cell),
              column.factor,
              column.item,
              std::string(csv.text(columns.offer)),
              count_in_cell(csv, columns.node_gpus),
              node_power_in(csv, columns)};
  if (column.item == PricedItem::unsaid && count_in_cell(csv, columns.quantity) > 1.0) {
    throw Error(csv.location(),
                fmt::format("the price {} may be of one, or of all {}", quote(cell), csv.text(columns.quantity)),
                "title its column 'Unit price', or title the count 'GPUs' if the price is of them all");
  }
  found.money.per_hour = found.money.per_hour || column.per_hour || row_is_hourly(csv, columns);
  join_currency(found.money.currency, column.currency, found);
  const std::string_view named = csv.text(columns.currency);
  join_currency(found.money.currency, parse_currency(named).value_or(printable(named)), found);
  return found;
}

std::vector<Quote> read_quotes(CsvReader& csv) {
  const PriceColumns columns = price_columns(csv);
  std::vector<Quote> quotes;
  while (csv.next_row()) {
    const std::string gpu = to_lower(csv.text(columns.gpu));
    if (csv.row_repeats_header() || gpu == "total" || gpu == "sum" || gpu.starts_with('#')) continue;
    csv.check_width();
    for (const PriceColumn& column : columns.prices) {
      if (!is_missing(csv.text(column.index))) quotes.push_back(quote_in(csv, columns, column));
    }
    if (quotes.size() > most_quotes) {
      throw Error(csv.location(), fmt::format("there are more than the limit of {} prices", most_quotes),
                  "keep the quotes that you are choosing among");
    }
  }
  return quotes;
}

/// The mark that goes with the currency or, failing that, with the separator.
std::optional<DecimalMark> customary_mark(const std::string& currency, char separator) {
  if (is_written_with_point(currency) || separator == ',') return DecimalMark::point;
  return currency.empty() ? std::nullopt : std::optional(DecimalMark::comma);
}

double price_of(const Quote& seen, std::optional<DecimalMark> proven, char separator) {
  const auto refuse = [&](std::string_view problem, const std::string& remedy) {
    return Error(seen.where, fmt::format("the price {} {}", quote(seen.cell), problem), remedy);
  };
  const std::optional<double> with_point = parse_number(seen.money.amount, DecimalMark::point);
  const std::optional<double> with_comma = parse_number(seen.money.amount, DecimalMark::comma);
  if (!with_point && !with_comma) throw refuse("is not an amount", "write it as 25000.00, or leave the cell empty");
  const double either = with_point ? *with_point : *with_comma;
  if (either <= 0) throw refuse(either < 0 ? "is negative" : "is zero", "correct it, or leave the cell empty");
  if (!with_point || !with_comma || with_point == with_comma) return either;

  // "25.000" may be either. Nobody buys a GPU for a price with three decimals, so that reading is never taken on trust.
  const std::optional<DecimalMark> mark = proven ? proven : customary_mark(seen.money.currency, separator);
  const auto [small, large] = std::minmax(*with_point, *with_comma);
  const double marked = mark == DecimalMark::point ? *with_point : *with_comma;
  if (mark && (seen.money.per_hour ? proven || marked == small : marked == large)) return marked;
  throw refuse(fmt::format("is ambiguous: it may be {} or {}", small, large),
               "write it with no thousands separator, or with two decimals");
}

Device device_of(const Quote& seen, const Catalog& catalog) {
  if (seen.gpu.empty()) throw Error(seen.where, fmt::format("the price {} names no GPU", quote(seen.cell)), "name one");
  try {
    return find_device(catalog, system_in(seen.gpu).gpu);
  } catch (const Error& unknown) {
    throw Error(seen.where, unknown.what(), "");
  }
}

/// The GPUs or modules that are sold together.
double node_count_of(const Quote& seen) {
  const std::optional<double> named = system_in(seen.gpu).gpus;
  if (named && seen.node_gpus && named != seen.node_gpus) {
    throw Error(seen.where,
                fmt::format("{} has {} GPUs, and the row says {}", quote(seen.gpu), *named, *seen.node_gpus),
                "correct one of them");
  }
  if (seen.item == PricedItem::node && !named && !seen.node_gpus)
    throw Error(seen.where, fmt::format("the price {} is of a node whose GPUs are not counted", quote(seen.cell)),
                "add 'GPUs per node'");
  return named.value_or(seen.node_gpus.value_or(1));
}

/// Such a price has lost its period or its thousands.
void refuse_absurd(const Quote& seen, const procurement::Offer& offer, const std::string& currency) {
  constexpr double least_purchase = 40;
  constexpr double most_rent = 400;
  const bool is_like_dollars = currency.empty() || currency == "$" || currency == "USD" || currency == "EUR" ||
                               currency == "GBP" || currency == "CHF";
  if (seen.money.per_hour ? !is_like_dollars || offer.price <= most_rent : offer.price >= least_purchase) return;
  throw Error(seen.where,
              fmt::format("the price {} would {} a GPU for {}", quote(seen.cell), seen.money.per_hour ? "rent" : "buy",
                          format_money(offer.price, currency) + (seen.money.per_hour ? " an hour" : "")),
              "say its period or its unit in the title, as in 'Price per hour' or 'Price (k$)'");
}

}  // namespace

procurement::PriceList read_prices(Source source, const Catalog& catalog) {
  source = as_csv(std::move(source));
  CsvReader csv(source);
  const std::vector<Quote> quotes = read_quotes(csv);
  if (quotes.empty()) throw Error({source.name()}, "holds no price", "add a row for each GPU, as in h100-sxm,25000");

  procurement::PriceList prices;
  DecimalMarkVote vote;
  for (const Quote& seen : quotes) {
    vote.see(seen.money.amount);
    join_currency(prices.currency, seen.money.currency, seen);
  }
  std::map<std::string, Device> devices;
  prices.offers.reserve(quotes.size());
  for (const Quote& seen : quotes) {
    if (!devices.contains(seen.gpu)) devices[seen.gpu] = device_of(seen, catalog);
    const double dies = std::max(devices[seen.gpu].links.module_dies, 1);
    const double modules = node_count_of(seen);
    const double price = seen.factor * price_of(seen, vote.proven(), csv.separator());
    prices.offers.push_back(
        {devices[seen.gpu].spec, seen.money.per_hour ? procurement::Terms::hourly : procurement::Terms::purchase,
         price / (dies * (seen.item == PricedItem::gpu ? 1 : modules)), dies * modules, seen.node_power_w, seen.offer});
    refuse_absurd(seen, prices.offers.back(), prices.currency);
  }
  return prices;
}

}  // namespace portent
