package gateway

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/seckill/seckill/internal/catalog"
	"github.com/seckill/seckill/internal/domain"
)

const ifNoneMatch = "If-None-Match"

// Browsers always ask again, so only a shared cache adds to the age of an answer.
var (
	shareBriefly = []string{fmt.Sprintf("public, max-age=0, s-maxage=%.0f", catalog.SharedLife.Seconds())}
	askAgain     = []string{"no-cache"}
)

// browseRoutes are open to all on the public listener, where the guard is nil.
func (g *gateway) browseRoutes(a *api, who *guard) {
	browse[domain.Page[domain.Sale]](g, a,
		operation{id: "listSales", guard: who, path: storePath + "/sales", summary: "List a store's sales", params: []param{cursorParam}},
		func(r request) (catalog.Document, error) { return g.catalog.Sales(r.store(), r.cursor()) })
	browse[domain.SaleWithItems](g, a,
		operation{id: "getSale", guard: who, path: salePath, summary: "Read a sale with its first 100 items"},
		func(r request) (catalog.Document, error) { return g.catalog.Sale(r.sale()) })
	browse[domain.Page[domain.Item]](g, a,
		operation{id: "listItems", guard: who, path: salePath + "/items", summary: "List or search a sale's items", params: []param{
			query("q", "Keeps the items whose SKU, name or a word of whose name starts with this, in any letter case."), cursorParam,
		}},
		func(r request) (catalog.Document, error) { return g.catalog.Items(r.sale(), r.Query("q"), r.cursor()) })
}

// browse is route for a document that is already encoded, from an Out.
func browse[Out any](g *gateway, a *api, op operation, read func(request) (catalog.Document, error)) {
	op.method, op.status = http.MethodGet, http.StatusOK
	if op.guard != nil {
		// No cache may keep an operator's reply.
		a.fileRoute(op, reflect.TypeFor[Out](), func(r *request, _ []byte) error {
			document, err := read(*r)
			if err == nil {
				write(r.Context, http.StatusOK, jsonType, document.Body)
			}
			return err
		})
		return
	}
	op.params = append(op.params, param{in: "header", name: ifNoneMatch, doc: "The ETag of a copy that you have."})
	a.describe(op, reflect.TypeFor[none](), reflect.TypeFor[Out]())
	a.document.Paths[pathParam.ReplaceAllString(op.path, "{$1}")].Get.Responses["304"] = &huma.Response{Description: "Your copy is current"}

	answer := func(c *gin.Context) error {
		if err := g.guards.LimitBrowsing(c); err != nil {
			return err
		}
		document, err := read(request{Context: c})
		if err == nil {
			sendDocument(c, document)
		}
		return err
	}
	a.handle(op, answer)
	// Uptime monitors and link checkers ask this way. net/http leaves the body out.
	op.method = http.MethodHead
	a.handle(op, answer)
}

func sendDocument(c *gin.Context, document catalog.Document) {
	header := c.Writer.Header()
	if header["Etag"], header["Cache-Control"] = document.ETag, shareBriefly; !document.Shareable {
		header["Cache-Control"] = askAgain
	}
	// A tag is quoted, so this also finds it in a list, or weakened by a proxy that compresses.
	// On a 304 nginx keeps its copy for as long as the copy said, which would hide the opening.
	if tags := c.Request.Header[ifNoneMatch]; document.Shareable && len(tags) > 0 && (tags[0] == "*" || strings.Contains(tags[0], document.ETag[0])) {
		c.Status(http.StatusNotModified)
		return
	}
	// Without a length, net/http sends a long reply in chunks, with a further system call.
	header["Content-Type"], header["Content-Length"] = jsonType, document.Length
	// A write fails only if the caller has gone.
	_, _ = c.Writer.Write(document.Body)
}
