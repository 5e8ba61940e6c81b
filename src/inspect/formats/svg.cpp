// A document's graphs as one picture, each under the name of its function.
#include "base/markup.h"
#include "inspect/assets.h"
#include "inspect/escaping.h"
#include "inspect/formats/formats.h"
#include "inspect/formats/pictures.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::inspect {

std::string write_svg(const Dump& dump) {
    constexpr double title_height = 26, title_margin = 12, title_column_width = 8.5;
    std::vector<const Section*> sections;
    for (const Section& section : dump.document) sections.push_back(&section);
    const std::vector<Picture> pictures = draw_graphs(sections);

    std::string body;
    Point size;
    for (size_t i = 0; i < pictures.size(); ++i) {
        const std::string title = printable(sections[i]->function.empty() ? dump.file : sections[i]->function);
        size.y += title_height;
        body += fmt::format("<g transform=\"translate(0 {})\"><text class=\"title\" x=\"{}\">{}</text>\n", size.y,
                            title_margin, escape_markup(title));
        for (const Picture::Shape& shape : pictures[i].shapes) body.append(shape.element).append("\n");
        body += "</g>\n";
        size.x = std::max(
            {size.x, pictures[i].size.x, static_cast<double>(title.size()) * title_column_width + 2 * title_margin});
        size.y += pictures[i].size.y;
    }
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" class="picture" width="{0:.0f}" height="{1:.0f}" )"
                       R"(viewBox="0 0 {0:.0f} {1:.0f}" xml:space="preserve">)"
                       "\n<style>\n{2}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{3}</svg>\n",
                       size.x, size.y, assets::picture_css, body);
}

} // namespace zou::inspect
