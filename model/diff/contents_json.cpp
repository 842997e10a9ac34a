#include "model/diff/contents_json.h"

#include <cmath>

#include "model/report/json_report.h"

namespace bufscope {
namespace {

/// JSON has no number for these.
Json nonFiniteAsJson(double value) {
  return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
}

Json numberAsJson(const Component& component, std::uint64_t bits) {
  const double value = component.valueOf(bits);
  return std::isfinite(value) ? Json::parse(component.textOf(bits)) : nonFiniteAsJson(value);
}

Json errorAsJson(double ulps) { return std::isfinite(ulps) ? Json(ulps) : nonFiniteAsJson(ulps); }

Json fieldsOf(const DifferingNumber& number) {
  return {{"buffer", number.name},
          {"buffer_id", number.buffer},
          {"type", number.type},
          {"index", number.index},
          {"member", orNull(number.component.name)},
          {"before", numberAsJson(number.component, number.before)},
          {"after", numberAsJson(number.component, number.after)}};
}

Json fieldsOf(const Report& report, const SnapshotEntry& launch, CallId earlierCall) {
  return {{"kernel", launch.kernel},
          {"call", launch.call},
          {"earlier_call", earlierCall},
          {"launch", launch.launch},
          {"location", locationAsJson(report, launch.stack)}};
}

Json causeAsJson(const Cause& cause, const Report& before, const Report& after) {
  Json json{{"kind", cause.kind},
            {"message", cause.text},
            {"location", cause.stack != StackId{}
                             ? locationAsJson(cause.isOfEarlierRun ? before : after, cause.stack)
                             : Json()},
            {"input", cause.number ? fieldsOf(*cause.number) : Json()},
            {"finding", nullptr}};
  if (cause.finding)
    json["finding"] =
        findingsAsJson(cause.isFindingOfEarlierRun ? before : after, {*cause.finding}).front();
  return json;
}

Json divergenceAsJson(const Divergence& found, const Report& before, const Report& after) {
  Json json = fieldsOf(after, found.launch, found.earlierCall);
  json.update(fieldsOf(found.number));
  json.update({{"differing", found.differing},
               {"elements", found.elements},
               {"error_ulps", errorAsJson(found.error)},
               {"inputs_equal", !found.cause},
               {"input_error_ulps", found.cause ? Json() : errorAsJson(found.inputError)},
               {"cause", found.cause ? causeAsJson(*found.cause, before, after) : Json()},
               {"notes", found.notes}});
  return json;
}

}  // namespace

Json contentsAsJson(const ContentsDiff& diff, const Report& before, const Report& after) {
  Json launches = Json::array();
  for (const ComparedLaunch& each : diff.launches) {
    launches.push_back(fieldsOf(after, each.launch, each.earlierCall));
    launches.back().update(
        {{"differing", each.differing}, {"error_ulps", errorAsJson(each.error)}});
  }
  Json passedOver = Json::array();
  for (const auto& [reason, count] : diff.notCompared)
    passedOver.push_back({{"reason", reason}, {"launches", count}});
  return {
      {"divergence", diff.divergence ? divergenceAsJson(*diff.divergence, before, after) : Json()},
      {"contents", !diff.isAsked
                       ? Json()
                       : Json{{"tolerance_ulps", diff.tolerance.ulps.value_or(Tolerance::kDefault)},
                              {"launches", launches},
                              {"not_compared", passedOver}}}};
}

}  // namespace bufscope
