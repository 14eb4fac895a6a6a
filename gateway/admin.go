package gateway

import (
	"net/http"
	"net/http/pprof"

	"github.com/gin-gonic/gin"

	"github.com/seckill/seckill/internal/audit"
	"github.com/seckill/seckill/internal/auth"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/service"
)

func (g *gateway) adminAPI() *api {
	a := newAPI("seckill admin", adminBodyBytes)
	a.strictQuery, a.countedAs = true, "admin"
	as := g.access()
	acted := []param{operatorParam}

	route(a, operation{id: "putStore", method: http.MethodPut, path: storePath, summary: "Create or update a store", guard: as.admin, params: acted}, g.putStore)
	route(a, operation{
		id: "putSale", method: http.MethodPut, path: salePath, summary: "Create or update a sale and the items named", guard: as.admin, params: acted,
	}, g.putSale)
	route(a, operation{id: "pauseSale", method: http.MethodPost, path: salePath + "/pause", summary: "Pause a sale", guard: as.admin, params: acted}, g.setPaused(true))
	route(a, operation{id: "resumeSale", method: http.MethodPost, path: salePath + "/resume", summary: "Resume a sale", guard: as.admin, params: acted}, g.setPaused(false))
	route(a, operation{
		id: "audit", method: http.MethodGet, path: "/v1/audit", summary: "Check the promises against the stored data", guard: as.reader,
		params: []param{query("store", "Check this store only.")},
	}, g.audit)
	g.sessionRoutes(a, as)
	g.lookupRoutes(a, as)
	g.shipmentRoutes(a, as)
	g.outboxRoutes(a, as)
	g.eventRoutes(a, as)
	g.refundRoutes(a, as)
	g.webhookRoutes(a, as)
	g.financeRoutes(a, as)
	g.sliceRoutes(a, as)
	consoleRoutes(a)

	health := gin.WrapH(service.Health(g.backend, service.NeedsMySQL))
	for _, path := range []string{"/healthz", "/readyz"} {
		a.engine.Match([]string{http.MethodGet, http.MethodHead}, path, health)
	}
	a.engine.GET("/metrics", health)
	a.engine.GET("/debug/pprof/*profile", g.profile)
	return a
}

func (g *gateway) putStore(r *request, spec *domain.StoreSpec) (domain.Store, error) {
	store := domain.Store{ID: r.store(), StoreSpec: *spec}
	return store, g.catalog.PutStore(r.Request.Context(), r.operator, store)
}

func (g *gateway) putSale(r *request, spec *domain.SaleSpec) (domain.SaleWithItems, error) {
	return g.catalog.PutSale(r.Request.Context(), r.operator, r.sale(), *spec)
}

func (g *gateway) setPaused(paused bool) func(*request, *none) (domain.SaleWithItems, error) {
	return func(r *request, _ *none) (domain.SaleWithItems, error) {
		return g.catalog.SetPaused(r.Request.Context(), r.operator, r.sale(), paused)
	}
}

func (g *gateway) audit(r *request, _ *none) (audit.Report, error) {
	return audit.Run(r.Request.Context(), g.backend.Shards, domain.StoreID(r.Query("store")))
}

// The command line is left out, as flags can hold secrets.
func (g *gateway) profile(c *gin.Context) {
	switch err := g.atLeast(auth.Admin).verify(&request{Context: c}, nil); {
	case err != nil:
		refuse(c, err)
	case c.Param("profile") == "/profile":
		pprof.Profile(c.Writer, c.Request)
	default:
		pprof.Index(c.Writer, c.Request)
	}
}
