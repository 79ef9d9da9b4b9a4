#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/table.hpp"

namespace portent {

/// What made a page.
struct PageOrigin {
  std::string command;
  std::string version;
};

/// A table of the command's text output, shown again on the page, where it sorts.
struct TitledTable {
  std::string title;
  Table table;
};

/// One prediction beside its measurement.
struct AccuracyPoint {
  std::string suite;
  std::string model;
  std::string case_id;
  std::string reference;
  std::string target;
  double measured_s = 0;
  double predicted_s = 0;
};

struct AccuracyPage {
  std::vector<AccuracyPoint> points;
  std::vector<TitledTable> tables;
  std::vector<std::string> notes;
};

/// Predicted against measured, as one HTML file that opens offline.
std::string accuracy_page(const AccuracyPage& page, const PageOrigin& origin);

struct HeatAxis {
  std::string key;             ///< "core_mhz".
  std::vector<double> values;  ///< Rising; about 60 at most, so that cells stay visible.
};

/// The best of the variants that one cell of a map covers.
struct HeatSpot {
  Cell figure;                   ///< Without a number where none could be evaluated.
  std::vector<double> settings;  ///< As in SweepPage::keys.
  bool is_ruled_out = false;
};

/// One figure over a map.
struct HeatLayer {
  std::vector<HeatSpot> spots;      ///< Row by row: x runs fastest.
  std::optional<std::size_t> best;  ///< Absent if all are ruled out.
};

/// One device over two swept settings. With one setting, `y` is empty and there is one row.
struct HeatMap {
  std::string device;
  HeatAxis x;
  HeatAxis y;
  std::vector<HeatLayer> layers;  ///< As in SweepPage::figures.
};

struct SweepPage {
  std::string headline;  ///< The answer in a sentence.
  std::string lead;
  std::vector<std::string> keys;     ///< The varied settings.
  std::vector<std::string> figures;  ///< "Time", "Energy".
  std::size_t ranked_figure = 0;     ///< The page opens on it, and on the first map.
  std::string cell_note;             ///< What a cell stands for, where it covers several variants.
  std::vector<HeatMap> maps;
  std::vector<TitledTable> tables;
  std::vector<std::string> notes;
};

/// Heat maps of a sweep, as one HTML file that opens offline.
std::string sweep_page(const SweepPage& page, const PageOrigin& origin);

struct StudyPage {
  std::string recommendation;
  std::string assumptions;
  std::vector<TitledTable> tables;
  std::vector<std::string> notes;  ///< What would change the answer.
};

/// A procurement study, as one HTML file that opens offline.
std::string study_page(const StudyPage& page, const PageOrigin& origin);

}  // namespace portent
