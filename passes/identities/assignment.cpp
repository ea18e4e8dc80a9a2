#include "passes/identities/assignment.hpp"

#include <algorithm>
#include <limits>

namespace fragsight {
namespace {

/// The Hungarian method by shortest augmenting paths, on a sparse graph. Each row has a further column of its own,
/// which gains nothing and stands for staying alone.
class SparseAssignment {
 public:
  SparseAssignment(std::span<const Pairing> pairings, int rows, int columns)
      : pairings_(pairings), columns_(columns), starts_(rows + 1), rows_(rows), slots_(columns + rows) {
    for (const Pairing& pairing : pairings) ++starts_[pairing.row + 1];
    for (int row = 0; row < rows; ++row) starts_[row + 1] += starts_[row];
  }

  std::vector<int> solve() {
    std::vector<int> chosen(rows_.size());
    for (int row = 0; row < std::ssize(rows_); ++row) augment(row);
    std::ranges::transform(rows_, chosen.begin(),
                           [&](const Row& row) { return row.column < columns_ ? row.column : -1; });
    return chosen;
  }

 private:
  static constexpr double kUnreached = std::numeric_limits<double>::infinity();

  struct Row {
    double potential = 0;
    int column = -1;
  };
  struct Column {
    double potential = 0;
    int row = -1;
    // These belong to the search under way.
    double distance = kUnreached;
    int from = -1;
    bool settled = false;
  };

  void reach(int row, double distance, int index, double cost) {
    Column& column = slots_[index];
    distance += cost - rows_[row].potential - column.potential;
    if (column.settled || distance >= column.distance) return;
    if (column.distance == kUnreached) touched_.push_back(index);
    column.distance = distance;
    column.from = row;
    heap_.emplace_back(-distance, index);
    std::ranges::push_heap(heap_);
  }

  int nearestFreeColumn(int row) {
    for (double distance = 0;;) {
      for (int i = starts_[row]; i < starts_[row + 1]; ++i)
        reach(row, distance, pairings_[i].column, -pairings_[i].gain);
      reach(row, distance, columns_ + row, 0);
      int nearest = -1;
      while (nearest < 0 || slots_[nearest].settled) {
        std::ranges::pop_heap(heap_);
        nearest = heap_.back().second;
        heap_.pop_back();
      }
      slots_[nearest].settled = true;
      if (slots_[nearest].row < 0) return nearest;
      row = slots_[nearest].row;
      distance = slots_[nearest].distance;
    }
  }

  void augment(int first) {
    const int free = nearestFreeColumn(first);
    const double length = slots_[free].distance;
    rows_[first].potential += length;
    for (const int index : touched_) {
      Column& column = slots_[index];
      if (column.settled && column.row >= 0) {
        rows_[column.row].potential += length - column.distance;
        column.potential -= length - column.distance;
      }
      column.distance = kUnreached;
      column.settled = false;
    }
    for (int index = free; index >= 0;) {
      const int row = slots_[index].row = slots_[index].from;
      std::swap(rows_[row].column, index);
    }
    touched_.clear();
    heap_.clear();
  }

  std::span<const Pairing> pairings_;
  int columns_;
  std::vector<int> starts_;
  std::vector<Row> rows_;
  std::vector<Column> slots_;
  std::vector<int> touched_;
  std::vector<std::pair<double, int>> heap_;
};

}  // namespace

std::vector<int> bestAssignment(std::span<const Pairing> pairings, int rows, int columns) {
  return SparseAssignment(pairings, rows, columns).solve();
}

}  // namespace fragsight
