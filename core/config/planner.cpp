#include "config/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "config/binding.hpp"
#include "config/flows.hpp"
#include "config/limits.hpp"
#include "config/spelling.hpp"

namespace npupipe::core {
namespace {

class Planner {
public:
    Planner(const Spec& spec, Problems& problems) : spec_{spec}, problems_{problems} {
        vertices_.reserve(spec.components.size());  // vertices point at each other
        for (const ComponentSpec& component : spec.components) add(component);
    }

    Plan plan(const Catalog& catalog, const Environment& environment) {
        for (Vertex& vertex : vertices_) {
            vertex.planned.type = type_of(*vertex.spec, catalog);
            vertex.has_options =
                vertex.planned.type && bind_options(*vertex.spec, vertex.planned, environment, problems_);
            connect(vertex);
        }
        for (const Role role : roles) {
            for (Vertex& vertex : vertices_) {
                if (vertex.spec->role == role) visit(vertex);
            }
        }
        if (!spec_.has_gaps) report_loose_ends();
        problems_.raise();
        return std::move(plan_);
    }

private:
    struct Vertex;
    struct Edge {
        Vertex* from;  ///< null if the input is wrong
        const Element* name;
    };
    struct Vertex {
        const ComponentSpec* spec;
        PlannedComponent planned;
        std::vector<Edge> inputs;
        bool has_options = false;
        bool is_read = false;
        std::optional<Flows> output;
        Origins origins;
        std::optional<std::size_t> position;  ///< in the plan
    };

    void report(const ComponentSpec& component, const Location& where, std::string message) {
        problems_.add(where, component.path(), std::move(message));
    }

    void add(const ComponentSpec& component) {
        Vertex& vertex = vertices_.emplace_back(Vertex{.spec = &component, .planned = {.name = component.name}});
        if (component.name.empty() || component.name.size() > limit::key_bytes) {
            report(component, component.where, fmt::format("a name has 1 to {} bytes", limit::key_bytes));
        }
        const auto [first, is_new] = by_name_.emplace(component.name, &vertex);
        if (!is_new) {
            report(component, component.where,
                   fmt::format("another {} is called '{}' too; give each component a name of its own",
                               role_name(first->second->spec->role), component.name));
            vertex.is_read = true;  // nothing can name it
        }
        if (component.role != Role::sink) readable_.push_back(component.name);
    }

    Catalog::Type type_of(const ComponentSpec& component, const Catalog& catalog) {
        if (component.own_type) return component.own_type;
        const Element& name = component.type;
        if (name.shape != Element::Shape::text) return nullptr;
        Catalog::Type type = catalog.find(name.text);
        if (type && type->role == component.role) return type;
        if (type) {
            report(component, name.where,
                   fmt::format("{} is a {}; move '{}' under `{}`", type->name, role_name(type->role), component.name,
                               section_name(type->role)));
        } else if (component.role != Role::sink || !catalog.has_gaps()) {
            report(component, name.where, catalog.unknown_type(name.text, component.role));
        }
        return nullptr;
    }

    void connect(Vertex& vertex) {
        const ComponentSpec& component = *vertex.spec;
        if (component.role != Role::source && component.inputs.empty()) {
            report(component, component.where, "has no inputs; name what it reads, as in `inputs: [name]`");
            may_read_anything_ = true;
        }
        std::set<std::string> seen;
        for (const Element& input : component.inputs) {
            if (input.shape != Element::Shape::text) {
                vertex.inputs.push_back({nullptr, &input});
                may_read_anything_ = true;
            } else if (seen.insert(input.text).second) {
                vertex.inputs.push_back({resolve(component, input), &input});
            } else {
                report(component, input.where, fmt::format("the input '{}' is listed twice", input.text));
            }
        }
    }

    Vertex* resolve(const ComponentSpec& reader, const Element& input) {
        const auto found = by_name_.find(input.text);
        if (found != by_name_.end() && found->second->spec->role != Role::sink) {
            found->second->is_read = true;
            return found->second;
        }
        if (found != by_name_.end()) {
            report(reader, input.where, fmt::format("'{}' is a sink, which has no output to read", input.text));
            return nullptr;
        }
        if (spec_.has_gaps) return nullptr;
        std::vector<std::string> others = readable_;
        std::erase(others, reader.name);
        report(reader, input.where,
               fmt::format("no component is called '{}'{}", input.text, suggestion(input.text, others)));
        if (const auto meant = nearest(input.text, others)) {
            by_name_.at(*meant)->is_read = true;
        } else {
            may_read_anything_ = true;
        }
        return nullptr;
    }

    /// Puts a component into the plan, after all that it reads.
    // NOLINTNEXTLINE(misc-no-recursion): no deeper than limit::components
    void visit(Vertex& vertex) {
        if (vertex.position) return;
        trail_.push_back(&vertex);
        std::vector<Feed> feeds;
        for (const Edge& edge : vertex.inputs) {
            Feed& feed = feeds.emplace_back(Feed{edge.name->text, edge.name->where, std::nullopt});
            if (edge.from == nullptr || closes_cycle(edge)) continue;
            visit(*edge.from);
            feed.flows = edge.from->output;
            feed.origins = edge.from->origins;
            vertex.planned.inputs.push_back(*edge.from->position);
        }
        trail_.pop_back();
        if (vertex.planned.type) {
            vertex.output = check_flows(*vertex.planned.type, feeds, vertex.spec->path(), problems_);
            vertex.origins = origins_of(vertex.spec->name, *vertex.planned.type, feeds);
        }
        vertex.position = plan_.size();
        plan_.push_back(vertex.planned);
    }

    bool closes_cycle(const Edge& edge) {
        if (std::find(trail_.begin(), trail_.end(), edge.from) == trail_.end()) return false;
        std::string cycle = edge.from->spec->name;
        for (auto reader = trail_.rbegin(); *reader != edge.from; ++reader) cycle += " -> " + (*reader)->spec->name;
        report(*trail_.back()->spec, edge.name->where,
               fmt::format("the inputs form a cycle: {} -> {}", cycle, edge.from->spec->name));
        return true;
    }

    void report_loose_ends() {
        if (vertices_.empty()) problems_.add(spec_.where, "", "the pipeline is empty; it needs a source and a sink");
        if (may_read_anything_) return;
        for (const Vertex& vertex : vertices_) {
            if (vertex.is_read || vertex.spec->role == Role::sink || may_stand_alone(vertex)) continue;
            report(*vertex.spec, vertex.spec->where,
                   fmt::format("nothing reads '{}'; add it to a component's inputs, or remove it", vertex.spec->name));
        }
    }

    static bool may_stand_alone(const Vertex& vertex) {
        const Catalog::Type& type = vertex.planned.type;
        if (!type) return true;
        return type->useful_unread && (!vertex.has_options || vertex.planned.with_options(type->useful_unread));
    }

    const Spec& spec_;
    Problems& problems_;
    std::vector<Vertex> vertices_;
    std::map<std::string, Vertex*> by_name_;
    std::vector<std::string> readable_;
    bool may_read_anything_ = false;  ///< an input is too wrong to tell what it means, so no output is surely unread
    std::vector<Vertex*> trail_;      ///< each reads the one after it
    Plan plan_;
};

}  // namespace

Plan make_plan(const Spec& spec, Catalog catalog, const Environment& environment) {
    if (spec.components.size() > limit::components) {
        refuse(spec.components[limit::components].where, fmt::format("more than {} components", limit::components));
    }
    Problems problems = spec.problems;
    catalog.add_plugins(spec.plugins, problems);
    return Planner{spec, problems}.plan(catalog, environment);
}

}  // namespace npupipe::core
