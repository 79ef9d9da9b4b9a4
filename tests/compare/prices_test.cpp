#include "sim/compare/prices.hpp"

#include <doctest/doctest.h>

#include "base/money.hpp"
#include "sim/files/files.hpp"
#include "tests/support/support.hpp"

namespace portent {

using namespace procurement;

namespace {

PriceList price_list(const std::string& text) {
  return read_prices(Source::from_memory("p.csv", text), builtin_catalog());
}

}  // namespace

TEST_CASE("a purchase price, however a spreadsheet shows it") {
  for (const char* saved : {
           "gpu,price\nh100-sxm,25000\n",
           ("Quotes, March\n\nQuote,GPU Model,Qty,List price,Unit price,Total price\nQ-1,NVIDIA H100 80GB HBM3,2,"
            "\"$30,000\",\"$25,000\",\"$50,000\"\n,Total,,,,\"$50,000\"\n"),
           "Modell;Preis\r\nH100 SXM;25.000,00 \u20AC\r\n",
           "GPU;Price\nH100 SXM;25.000 \x80\n",
           "GPU;Price (EUR)\nH100 SXM;25.000,-\n",
           "GPU,GPUs per node,Price per node\uFF08kEUR\uFF09\nH100 SXM,4E+00,100\n",
           "device\tcost\tcurrency\nh100-sxm\t25 000\tSEK\nt4\t\t\n",
           "Product,Cost\nPNY NVIDIA H100 Tensor Core GPU SXM5 80GB,2.500E+04\n",
           "GPU;Price\nh100-sxm;CHF 25'000.00\n",
           "device,price_usd\nh100-sxm,\"$25,000 USD\"\n",
       }) {
    CAPTURE(saved);
    const PriceList prices = price_list(saved);
    REQUIRE(prices.offers.size() == 1);
    CHECK(prices.offers[0].device == "h100-sxm");
    CHECK(prices.offers[0].terms == Terms::purchase);
    CHECK(prices.offers[0].price == 25'000);
  }
}

TEST_CASE("a price per hour, however it is marked") {
  for (const char* saved :
       {"GPU,Price per hour\nt4,0.526\n", "GPU,Price\nt4,US$ 0.526 / hr\n", "GPU;\u20AC/h\nt4;0,526\n",
        "GPU,Price,Terms\nt4,0.526,hourly\n", "device,price,price_per_hour\nt4,,0.526\n"}) {
    CAPTURE(saved);
    CHECK(price_list(saved).offers.at(0).terms == Terms::hourly);
    CHECK(price_list(saved).offers.at(0).price == 0.526);
  }
  CHECK(price_list("GPU,Price per hour\nt4,3.673\n").offers.at(0).price == 3.673);
}

TEST_CASE("prices of nodes, modules, thousands and minutes come down to one GPU, to buy or for an hour") {
  const std::vector<std::pair<const char*, Offer>> cases{
      {"Offer,GPU,GPUs per node,Price per node (EUR),Node power (W)\nA,H200 SXM,4,\"138,000\",\"3,900\"\n",
       {"h200-sxm", Terms::purchase, 34'500, 4, 3900, "A"}},
      {"GPU;GPUs per node;Price per node;Node power (kW)\nMI250X;4;58000;2,7\n",
       {"mi250x", Terms::purchase, 7'250, 8, 2700}},
      {"GPU,Price\nMI250X,14000\n", {"mi250x", Terms::purchase, 7'000, 2}},
      {"GPU,GPUs,Price per hour\nh100-sxm,8,24\n", {"h100-sxm", Terms::hourly, 3, 8}},
      {"GPU,GPUs,Price per GPU\nh100-sxm,8,25000\n", {"h100-sxm", Terms::purchase, 25'000, 8}},
      {"GPU,Price\n8x H100 SXM,240000\n", {"h100-sxm", Terms::purchase, 30'000, 8}},
      {"GPU,Price\nHGX H100,240000\n", {"h100-sxm", Terms::purchase, 30'000, 8}},
      {"GPU,Price\nNVIDIA HGX B200,400000\n", {"b200", Terms::purchase, 50'000, 8}},
      {"GPU,Price\nHGX A100 80GB,120000\n", {"a100-sxm4-80gb", Terms::purchase, 15'000, 8}},
      {"GPU,Price\nNVIDIA L4 PCIe 4.0 x8,2400\n", {"l4", Terms::purchase, 2'400}},
      {"GPU,Price\nHGX\u00A0H200,240000\n", {"h200-sxm", Terms::purchase, 30'000, 8}},
      {"GPU,Price\nGB200 NVL72,3600000\n", {"gb200", Terms::purchase, 50'000, 72}},
      {"GPU,Price (k$)\nh100-sxm,28\n", {"h100-sxm", Terms::purchase, 28'000}},
      {"GPU,Price [kEUR]\nh100-sxm,28\n", {"h100-sxm", Terms::purchase, 28'000}},
      {"GPU,Price (thousand USD)\nh100-sxm,28\n", {"h100-sxm", Terms::purchase, 28'000}},
      {"GPU,Price ($/min)\nh100-sxm,0.05\n", {"h100-sxm", Terms::hourly, 3}},
      {"GPU,Price (cents/hour)\nh100-sxm,300\n", {"h100-sxm", Terms::hourly, 3}},
      {"GPU,Rent\nh100-sxm,3\n", {"h100-sxm", Terms::hourly, 3}},
      {"GPU,Price,Terms\nh100-sxm,3,on-demand\n", {"h100-sxm", Terms::hourly, 3}},
  };
  for (const auto& [text, offer] : cases) {
    INFO(std::string(text));
    CHECK(price_list(text).offers.at(0) == offer);
  }
}

TEST_CASE("a price that cannot be trusted is refused with its line") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"GPU,Price\nt4,-900\n", "p.csv:2: the price '-900' is negative"},
      {"GPU,Price\nt4,($900)\n", "is negative"},
      {"GPU,Price\nt4,0\n", "is zero"},
      {"GPU,Price\nt4,call us\n", "is not an amount"},
      {"GPU,Price\nt4,900/month\n", "is not an amount"},
      {"GPU,Price,Terms\nt4,900,per month\n", "not understood"},
      {"GPU;Price\nt4;1,200\n", "ambiguous: it may be 1.2 or 1200"},
      {"GPU,Price\nt4,1.200\nl4,2500.50\n", "ambiguous"},
      {"GPU,Price\nt4,$1,200\n", "3 cells and the header 2"},
      {"GPU,Price\nt4,$900\nl4,\u20AC2000\n", "p.csv:3: '\u20AC2000' mixes the currencies $ and EUR"},
      {"GPU,Price (GBP)\nt4,$900\n", "mixes the currencies"},
      {"GPU,Price\nVoodoo 5,900\n", "p.csv:2:"},
      {"GPU,GPUs,Price\n8x H100 SXM,4,250000\n", "has 8 GPUs, and the row says 4"},
      {"GPU,Price per node\nt4,9000\n", "GPUs are not counted"},
      {"GPU,Qty,Price\nt4,8,9000\n", "may be of one, or of all 8"},
      {"GPU,Price per TFLOP\nt4,90\n", "not understood"},
      {"GPU,Price,Terms\nt4,900,lease\n", "not understood"},
      {"GPU,Price\nh100-sxm,2.90\n", "would buy a GPU for"},
      {"GPU,Price per hour\nh100-sxm,28000\n", "would rent a GPU for"},
      {"GPU,GPUs per node,Price per node,Node power\nt4,4,9000,1.2\n", "not the power of a node"},
      {"GPU,Price A,Price B\nt4,1,2\n", "keep one"},
      {"GPU,Price per month\nt4,100\n", "no header"},
      {"GPU,Price\n", "holds no price"},
  };
  for (const auto& [text, message] : cases) {
    const std::string error = test::error_of([saved = text] { price_list(saved); });
    CAPTURE(error);
    CHECK(test::contains(error, message));
  }
}

TEST_CASE("a GPU's price holds for its variants, unless they have their own") {
  const PriceList prices = price_list("GPU,Price\nt4,900\nt4:memory_gib=32,1500\n");
  CHECK(offers_for(prices, find_device(builtin_catalog(), "t4:power_limit_w=60")).at(0).price == 900);
  CHECK(offers_for(prices, find_device(builtin_catalog(), "t4:memory_gib=32")).at(0).price == 1500);
}

TEST_CASE("money for people") {
  CHECK(format_money(1234567.8, "$") == "$1,234,568");
  CHECK(format_money(2.49, "EUR") == "2.49 EUR");
  CHECK(format_money(0.00031249, "") == "0.000312");
}

TEST_CASE("a seller's description of the board is not part of the GPU's name") {
  const auto spec_of_quote = [](const std::string& name) {
    return price_list("GPU,Price\n" + name + ",100\n").offers.at(0).device;
  };
  CHECK(spec_of_quote("NVIDIA RTX A6000 48GB GDDR6 ECC") == "rtx-a6000");
  CHECK(spec_of_quote("NVIDIA A100 80GB HBM2e PCIe 4.0 x16 Passive (used)") == "a100-pcie-80gb");
  CHECK(spec_of_quote("ASUS TUF Gaming GeForce RTX 4090 OC Edition 24GB GDDR6X") == "rtx-4090");
  CHECK(test::contains(test::error_of([&] { spec_of_quote("PowerEdge XE9680 B200"); }), "unknown device"));
}

}  // namespace portent
