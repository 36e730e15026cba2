/// Primitives that are one call of a kernel for each row, or for each image.
#include "codegen/ops/formulas.h"
#include "codegen/ops/ops.h"

namespace litho::codegen {
namespace {

/// The loop over the rows of the first input.
Loops over_rows(const plan::Site& site) {
  const Shape& shape = site.in()[0].shape;
  return {{element_count(shape.slice(0, shape.rank() - 1))}, {{1}}};
}

/// Calls `function(row, its results, length, arguments...)`.
void write_rows(Step& step, std::string_view function, std::vector<Expression> arguments) {
  const Loops rows = over_rows(step.site());
  const std::int64_t length = step.site().in()[0].shape.back();
  const Offset start = rows.offset(0) * length;
  arguments.insert(arguments.begin(), {pointer_to(step.input(0), start), pointer_to(step.output(), start), length});
  step.statement(rows.around({call_statement(function, arguments)}));
}

void write_rows_in_place(Step& step, std::string_view file, std::string_view function,
                         std::vector<Expression> arguments) {
  step.use(file);
  allow_overwriting_in_order(step, 0);
  write_rows(step, function, std::move(arguments));
}

/// For the functions of kernels/byte_rows.c, which end with the range of their result.
void write_byte_rows(Step& step, std::string_view function, std::vector<Expression> arguments) {
  const DType input = step.site().in()[0].dtype;
  const DType output = step.site().out()[0].dtype;
  step.use("byte_rows.c", {{"T", input}, {"Y", output}});
  allow_overwriting_in_order(step, 0);
  arguments.insert(arguments.end(), {range_of(output).min, range_of(output).max});
  write_rows(step, typed_name(function, {input, output}), std::move(arguments));
}

std::string exponentials_table(Step& step, std::span<const std::int32_t> exponentials) {
  while (exponentials.size() > 1 && exponentials.back() == 0) {
    exponentials = exponentials.first(exponentials.size() - 1);
  }
  const std::string entries = step.constant("exponentials", {DType::Int32, std::as_bytes(exponentials)});
  return step.parameters("Exponentials", {{"entries", entries}, {"count", std::ssize(exponentials)}});
}

void write_detect(Step& step, const ir::Detect& detect) {
  const ir::Operands in = step.site().in();
  const ir::Operands out = step.site().out();
  const auto& [y, x, height, width] = detect.divisors;
  step.use("detection.c");
  const std::string detector = step.parameters(
      "Detector", {{"boxes", in[0].shape[1]},
                   {"encoding_size", in[0].shape[2]},
                   {"score_count", in[1].shape[2]},
                   {"classes", detect.classes},
                   {"divisors", braced({y, x, height, width})},
                   {"threshold", detect.threshold},
                   {"overlap_to_drop", std::nextafter(detect.overlap, HUGE_VALF)},
                   {"most", detect.most},
                   {"classes_per_box", detect.classes_per_box},
                   {"most_per_class", std::min(detect.most_per_class, std::max<std::int64_t>(detect.most, 1))}});
  const Loops images({in[0].shape[0]}, {{1}});
  const auto part = [&](const std::string& array, const ir::Tensor& tensor) {
    return pointer_to(array, images.offset(0) * element_count(tensor.shape.slice(1, tensor.rank())));
  };
  const std::string results = designated({{"decoded", step.scratch(out[4].bytes())},
                                          {"room", step.scratch(out[5].bytes())},
                                          {"boxes", part(step.output(0), out[0])},
                                          {"labels", part(step.output(1), out[1])},
                                          {"scores", part(step.output(2), out[2])}});
  const std::string count = call_text(
      "detect_boxes", {detector, part(step.input(0), in[0]), part(step.input(1), in[1]), step.input(2), "results"});
  step.statement(images.around(
      {definition("Detections", "results", results), assignment(element_at(step.output(3), images.offset(0)), count)}));
}

}  // namespace

Lowering lower(const ir::Softmax& softmax, const plan::Site& /*site*/) {
  const auto build = [&](Step& step) {
    write_rows_in_place(step, "float_rows.c", softmax.logarithm ? "log_softmax_f32" : "softmax_f32", {softmax.beta});
  };
  return Plan{"softmax", build};
}

Lowering lower(const ir::ByteSoftmax& softmax, const plan::Site& /*site*/) {
  return Plan{"softmax",
              [&](Step& step) { write_byte_rows(step, "softmax", {exponentials_table(step, softmax.exponentials)}); }};
}

Lowering lower(const ir::ByteLogSoftmax& softmax, const plan::Site& /*site*/) {
  const auto build = [&](Step& step) {
    write_byte_rows(
        step, "log_softmax",
        {exponentials_table(step, softmax.exponentials), multiplier_literal(softmax.multiplier), softmax.reach});
  };
  return Plan{"log_softmax", build};
}

Lowering lower(const ir::Int16Softmax& softmax, const plan::Site& /*site*/) {
  const auto build = [&](Step& step) {
    write_rows_in_place(
        step, "int16_softmax.c", "softmax_by_tables",
        {multiplier_literal(softmax.multiplier), step.constant("exponentials", softmax.exponential.entries),
         step.constant("reciprocals", softmax.reciprocal.entries)});
  };
  return Plan{"softmax", build};
}

Lowering lower(const ir::Norm& norm, const plan::Site& /*site*/) {
  const auto build = [&](Step& step) {
    write_rows_in_place(step, "float_rows.c", "normalize_f32",
                        {norm.subtracts_mean ? 1 : 0, norm.epsilon, step.input(1), step.input(2)});
  };
  return Plan{"norm", build};
}

Lowering lower(const ir::ByteL2Norm& norm, const plan::Site& /*site*/) {
  return Plan{"l2_norm", [&](Step& step) { write_byte_rows(step, "l2_norm", {norm.input_zero_point}); }};
}

Lowering lower(const ir::LocalResponseNorm& norm, const plan::Site& /*site*/) {
  const auto build = [&](Step& step) {
    step.use("float_rows.c");
    write_rows(step, "local_response_norm_f32", {norm.radius, norm.bias, norm.alpha, norm.beta});
  };
  return Plan{"local_response_norm", build};
}

Lowering lower(const ir::TopK& top_k, const plan::Site& site) {
  const auto build = [&](Step& step) {
    const ir::Tensor& x = site.in()[0];
    const std::int64_t k = site.out()[0].shape.back();
    const Loops rows = over_rows(site);
    step.use("top_k.c", {{"T", x.dtype}, {"I", top_k.index_type}});
    step.statement(rows.around({call_statement(
        typed_name("top_k", {x.dtype, top_k.index_type}),
        {pointer_to(step.input(0), rows.offset(0) * x.shape.back()), x.shape.back(), k,
         pointer_to(step.output(0), rows.offset(0) * k), pointer_to(step.output(1), rows.offset(0) * k)})}));
  };
  return Plan{"top_k", build};
}

Lowering lower(const ir::Suppress& /*suppress*/, const plan::Site& site) {
  const auto build = [&](Step& step) {
    const auto scalar = [&](int position) { return element_at(step.input(position), 0); };
    step.use("detection.c");
    step.fail_if(fmt::format("!({} >= 0)", scalar(5)));
    const std::string count = call_text(
        "suppress_boxes", {step.input(0), step.input(1), site.in()[1].elements(), site.out()[0].elements(), scalar(3),
                           scalar(4), scalar(5), step.scratch(site.out()[3].bytes()), step.output(0), step.output(1)});
    step.statement(assignment(element_at(step.output(2), 0), count));
  };
  return Plan{"suppress", build};
}

Lowering lower(const ir::Detect& detect, const plan::Site& /*site*/) {
  return Plan{"detect", [&](Step& step) { write_detect(step, detect); }};
}

}  // namespace litho::codegen
